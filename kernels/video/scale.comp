// Scales a texture to pixels of four bytes, top row first, and writes one band of their rows. Each pixel is the mean of
// the area that it covers, or interpolated if that is less than a texel and the image is not crisp.
#version 450
layout(local_size_x = 256) in;
layout(location = 0) uniform uvec2 scaled;
layout(location = 1) uniform uvec2 band; // Its first row, and the number of rows.
layout(location = 2) uniform bool grey;
layout(location = 3) uniform bool crisp;
layout(binding = 24) uniform sampler2D source;
layout(std430, binding = 30) restrict writeonly buffer Pixels { uint pixels[]; };

// More than this many texels along an axis are sampled at intervals.
const int MOST = 64;

vec3 shown(ivec2 texel, ivec2 size) {
    vec4 value = texelFetch(source, clamp(texel, ivec2(0), size - 1), 0);
    // NaN is black.
    value = mix(clamp(value, 0.0, 1.0), vec4(0.0), greaterThan(floatBitsToUint(value), uvec4(0x7f800000u)));
    return grey ? value.rrr : value.rgb;
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= scaled.x * band.y) return;
    ivec2 size = textureSize(source, 0);
    ivec2 pixel = ivec2(index % scaled.x, scaled.y - 1u - band.x - index / scaled.x);
    vec4 sum = vec4(0.0);
    if (uvec2(size) == scaled) {
        sum = vec4(shown(pixel, size), 1.0);
    } else {
        vec2 scale = vec2(size) / vec2(scaled), centre = (vec2(pixel) + 0.5) * scale;
        vec2 reach = 0.5 * max(scale, crisp ? 0.01 : 1.0), low = centre - reach, high = centre + reach;
        ivec2 stride = ivec2(scale) / MOST + 1;
        for (int y = int(floor(low.y)); y < high.y; y += stride.y) {
            for (int x = int(floor(low.x)); x < high.x; x += stride.x) {
                vec2 overlap = min(high, vec2(x, y) + 1.0) - max(low, vec2(x, y));
                sum += overlap.x * overlap.y * vec4(shown(ivec2(x, y), size), 1.0);
            }
        }
    }
    pixels[index] = packUnorm4x8(sum / sum.a);
}
