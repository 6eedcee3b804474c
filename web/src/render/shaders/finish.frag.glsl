// Turns the half-float picture into display colours, over the background.
uniform sampler2D picture;
uniform float exposure, pixelSize;
in vec2 uv;
out vec4 result;

// The picture blurred over about this many CSS pixels. Four taps hide the blocks of the mipmap.
vec4 blurred(float radius) {
    float texels = radius * pixelSize, level = log2(texels);
    vec2 size = vec2(textureSize(picture, 0));
    vec2 a = vec2(0.85, 0.35) * texels / size, b = vec2(-0.35, 0.85) * texels / size;
    return 0.25 * (textureLod(picture, uv + a, level) + textureLod(picture, uv - a, level) +
                   textureLod(picture, uv + b, level) + textureLod(picture, uv - b, level));
}

float brightest(vec3 c) { return max(c.r, max(c.g, c.b)); }

#ifdef ADDITIVE
// Density spans several decades, so brightness follows its logarithm. The hue is kept until the very densest parts.
vec3 toned() {
    vec3 glow = 0.07 * blurred(4.0).rgb + 0.05 * blurred(16.0).rgb;
    vec3 light = exposure * (min(textureLod(picture, uv, 0.0).rgb, 6e4) + min(glow, 6e4));
    float peak = max(brightest(light), 1e-6);
    float level = log(1.0 + 2.0 * peak) / log(1.0 + 2.0 * 4.0);
    // Summed colours tend to one dull mean. Grading thin parts deeper and cooler sets the dense ones apart.
    float dense = min(level, 1.0);
    vec3 hue = pow(light / peak + 1e-6, vec3(mix(1.45, 0.9, dense)));
    hue *= mix(vec3(0.62, 0.5, 1.0), vec3(1.0, 1.1, 0.75), dense);
    hue.b += 0.2 * (1.0 - dense) * (1.0 - dense);
    return 1.0 - exp(-(0.3 * level + 1.7 * level * level) * (hue + 0.025 * level * level * level));
}
#else
// A point that lies behind its surroundings gets less light.
vec3 toned() {
    vec4 here = textureLod(picture, uv, 0.0);
    float buried = max(blurred(5.0).a - here.a, 0.0) + max(blurred(20.0).a - here.a, 0.0);
    vec3 light = exposure * here.rgb / (1.0 + 5.0 * buried);
    return 1.0 - exp(-1.5 * light);
}
#endif

void main() {
    vec3 background = mix(vec3(0.0052, 0.008, 0.017), vec3(0.0014, 0.002, 0.0042), smoothstep(0.0, 0.75, length(uv - 0.5)));
    vec3 color = toned();
    color += background * (1.0 - color);
    color = mix(12.92 * color, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
    // Dithered, or the dark gradient shows bands.
    float grain = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
    result = vec4(color + grain / 255.0, 1.0);
}
