uniform mat4 modelViewMatrix, projectionMatrix;
uniform float diameter, focalLength, pixelSize, opacity;
// They decode a normalised u8 value, and leave an exact one as it is.
uniform vec4 valueOrigin, valueSpan;
uniform sampler2D shadow;
in vec3 position;
in VALUE value;
flat out vec3 ambient, direct, toLight;
flat out float nearness;

// The optical depth between a point and the light.
float shade(vec3 seen) {
    vec3 p = light_space(seen);
    if (max(abs(p.x), abs(p.y)) > 1.0) return 0.0;
    vec3 moments = textureLod(shadow, 0.5 + 0.5 * p.xy, 0.0).xyz;
    vec2 mean = moments.yz / max(moments.x, 1e-4);
    float reach = 2.0 * sqrt(max(mean.y - mean.x * mean.x, 0.004));
    // The bias keeps a thin sheet from shading itself.
    return opacity * min(moments.x, 2.5) * smoothstep(-reach, reach, p.z - mean.x - 0.11);
}

void main() {
    vec4 seen = modelViewMatrix * vec4(position, 1.0);
    float depth = -seen.z;
    // Depth is squeezed into a finite range, so that no far plane cuts off an outlier.
    float middle = max(-bounds.z, bounds.w);
    gl_Position = vec4((projectionMatrix * seen).xy / depth, 1.9999 * depth / (depth + middle) - 1.0, 1.0);
    if (!(depth > diameter)) gl_Position = HIDDEN;
#ifdef QUANTISED
    if (is_escaped(position)) gl_Position = HIDDEN;
#endif

    float pixels = diameter * focalLength / depth;
    vec3 color = color_of(valueOrigin + valueSpan * vec4(value));
#ifdef ADDITIVE
    // A splat narrower than this would flicker as it crosses pixels. Its mean is pi / 12, and its sum is 1.
    gl_PointSize = clamp(pixels, 2.4, 24.0 * pixelSize);
    direct = color / (0.2618 * gl_PointSize * gl_PointSize);
#else
    gl_PointSize = clamp(pixels, 1.5, 64.0 * pixelSize);
    // 0 at the back of the cloud and 1 at its front.
    float front = min(bounds.z + bounds.w, 0.0);
    nearness = clamp(1.0 + (seen.z - front) / (2.0 * bounds.w), -0.5, 1.5);
    float haze = mix(0.22, 1.0, smoothstep(0.0, 0.85, nearness));
    float shaded = shade(seen.xyz);
    ambient = color * vec3(0.3, 0.35, 0.48) * haze / (1.0 + 0.5 * shaded);
    direct = (color + 0.005) * vec3(1.8, 1.7, 1.55) * exp(-shaded) * haze;
    toLight = LIGHT;
#endif
}
