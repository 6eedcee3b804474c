// Smooth noise in two and three dimensions, in [-1, 1] and the same for every seed.
// It repeats after `period` units along each axis where that isn't 0.

// A whole-numbered point's 32 random bits. The half keeps a rounded quotient on the right side of a whole number.
uint shoal_noise_bits(vec3 knot, vec3 period) {
    uvec3 k = uvec3(ivec3(knot - period * floor((knot + 0.5) / max(period, 1.0))));
    return shoal_hash(k.x + shoal_hash(k.y + shoal_hash(k.z)));
}

// Blends what the corners of p's cell hold: a random value each, or with `sloped`, a random slope through zero.
// Gives the gradient in xyz and the value in w. In two dimensions, p.z is 0.
vec4 shoal_noise(vec3 p, ivec3 period, int dimensions, bool sloped) {
    vec3 cell = floor(p), t = p - cell;
    vec3 fade = t * t * t * (10.0 + t * (6.0 * t - 15.0)), fade_slope = 30.0 * t * t * (1.0 - t) * (1.0 - t);
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 1 << dimensions; i++) {
        vec3 corner = vec3(i & 1, (i >> 1) & 1, i >> 2);
        uint bits = shoal_noise_bits(cell + corner, vec3(period));
        vec3 direction = vec3((uvec3(bits) >> uvec3(0, 10, 20)) & 1023u) - 511.5;
        if (dimensions == 2) direction.z = 0.0;
        // With slopes of this length, the centre of a cell can just reach 1.
        vec3 slope = sloped ? normalize(direction) * 2.0 * inversesqrt(float(dimensions)) : vec3(0.0);
        float value = sloped ? dot(slope, t - corner) : 2.0 * shoal_fraction(bits) - 1.0;
        vec3 w = mix(1.0 - fade, fade, corner), w_slope = (2.0 * corner - 1.0) * fade_slope;
        sum += w.x * w.y * w.z * vec4(slope, value) + vec4(value * w_slope * w.yzx * w.zxy, 0.0);
    }
    return sum;
}

// Each octave has twice the frequency and half the weight of the last, and is shifted so that their zeros differ.
float shoal_fractal_noise(vec3 p, ivec3 period, int dimensions, int octaves) {
    vec3 shift = vec3(17.31, 5.77, dimensions == 2 ? 0.0 : 11.43);
    float sum = 0.0, weights = 0.0, weight = 1.0;
    for (int i = 0; i < octaves; i++) {
        sum += weight * shoal_noise(p, period, dimensions, true).w;
        weights += weight;
        weight *= 0.5;
        p = 2.0 * p + shift;
        period *= 2;
    }
    return sum / max(weights, 1.0);
}

float value_noise(vec2 p, ivec2 period) { return shoal_noise(vec3(p, 0.0), ivec3(period, 0), 2, false).w; }
float value_noise(vec3 p, ivec3 period) { return shoal_noise(p, period, 3, false).w; }
float value_noise(vec2 p) { return value_noise(p, ivec2(0)); }
float value_noise(vec3 p) { return value_noise(p, ivec3(0)); }

float gradient_noise(vec2 p, ivec2 period) { return shoal_noise(vec3(p, 0.0), ivec3(period, 0), 2, true).w; }
float gradient_noise(vec3 p, ivec3 period) { return shoal_noise(p, period, 3, true).w; }
float gradient_noise(vec2 p) { return gradient_noise(p, ivec2(0)); }
float gradient_noise(vec3 p) { return gradient_noise(p, ivec3(0)); }

float fractal_noise(vec2 p, int octaves, ivec2 period) {
    return shoal_fractal_noise(vec3(p, 0.0), ivec3(period, 0), 2, octaves);
}
float fractal_noise(vec3 p, int octaves, ivec3 period) { return shoal_fractal_noise(p, period, 3, octaves); }
float fractal_noise(vec2 p, int octaves) { return fractal_noise(p, octaves, ivec2(0)); }
float fractal_noise(vec3 p, int octaves) { return fractal_noise(p, octaves, ivec3(0)); }

// Flows without sources or sinks, of speed about 1: the curl of gradient noise.
vec2 curl_noise(vec2 p) {
    vec4 noise = shoal_noise(vec3(p, 0.0), ivec3(0), 2, true);
    return vec2(noise.y, -noise.x);
}

vec3 curl_noise(vec3 p) {
    vec4 a = shoal_noise(p, ivec3(0), 3, true), b = shoal_noise(p + vec3(31.4, 17.7, 5.3), ivec3(0), 3, true),
         c = shoal_noise(p + vec3(11.8, 43.3, 23.6), ivec3(0), 3, true);
    return vec3(c.y - b.z, a.z - c.x, b.x - a.y);
}
