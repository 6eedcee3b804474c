// Turns the half-float pictures of the solids and the glow into display colours, over the background.
uniform sampler2D shoal_picture, shoal_glow;
uniform float shoal_brightness;
uniform vec2 shoal_size; // Of the picture. Each target may have several pixels across one of these.

// A target blurred over about this many of the picture's pixels.
vec4 shoal_tap(sampler2D target, vec2 offset, float blur) {
    return textureLod(target, shoal_at + offset / shoal_size, log2(blur * float(textureSize(target, 0).y) / shoal_size.y));
}

// Four taps hide the blocks of the mipmap.
vec4 shoal_blurred(sampler2D target, float radius) {
    vec2 a = vec2(0.85, 0.35) * radius, b = vec2(-a.y, a.x);
    return 0.25 * (shoal_tap(target, a, radius) + shoal_tap(target, -a, radius) + shoal_tap(target, b, radius) +
                   shoal_tap(target, -b, radius));
}

float shoal_brightest(vec3 c) { return max(c.r, max(c.g, c.b)); }

// Each glowing point adds one unit of light, so this brings the cloud's mean to about 1 at any count. A cloud that is
// small on the screen is left brighter, as a compact one should be.
float shoal_exposure() {
    vec2 size = vec2(textureSize(shoal_glow, 0));
    float per_unit = shoal_view.lens.y * size.y / max(2.0 * length(shoal_view.centre), shoal_view.radius);
    float area = 3.14159 * pow(per_unit * shoal_view.radius, 1.4) * pow(0.4 * min(size.x, size.y), 0.6);
    // A lone point gets no brighter than the top of the scale.
    float lone = max(shoal_view.size * per_unit, 2.4);
    return min(area / float(max(shoal_view.count, 1u)), lone * lone);
}

// Density spans several decades, so brightness follows its logarithm. The hue is kept until the very densest parts.
vec3 shoal_glowing() {
    vec3 halo = 0.07 * shoal_blurred(shoal_glow, 4.0).rgb + 0.05 * shoal_blurred(shoal_glow, 16.0).rgb;
    vec3 light = shoal_brightness * shoal_exposure() * (min(textureLod(shoal_glow, shoal_at, 0.0).rgb, 6e4) + min(halo, 6e4));
    float peak = max(shoal_brightest(light), 1e-6);
    float level = log(1.0 + 2.0 * peak) / log(1.0 + 2.0 * 4.0);
    vec3 hue = light / peak;
#ifdef SHOAL_GRADED
    // A ramp's colours sum to one dull mean. Grading thin parts deeper and cooler sets the dense ones apart.
    float dense = min(level, 1.0);
    hue = pow(hue + 1e-6, vec3(mix(1.45, 0.9, dense))) * mix(vec3(0.62, 0.5, 1.0), vec3(1.0, 1.1, 0.75), dense);
    hue.b += 0.2 * (1.0 - dense) * (1.0 - dense);
#endif
    return 1.0 - exp(-(0.3 * level + 1.7 * level * level) * (hue + 0.025 * level * level * level));
}

// From 0 to 1, and unlike the pixels around it.
float shoal_grain() { return fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))); }

// Scales the light that shoal_toned was given.
vec3 shoal_exposed(vec3 color, float factor) { return 1.0 - pow(max(1.0 - color, 1e-4), vec3(factor)); }

// What lies behind its surroundings gets less light.
vec3 shoal_occluded(vec4 solid) {
#ifdef SHOAL_CLOUD
    float buried = max(shoal_blurred(shoal_picture, 5.0).a - solid.a, 0.0) +
                   max(shoal_blurred(shoal_picture, 20.0).a - solid.a, 0.0);
    return shoal_exposed(solid.rgb, shoal_brightness / (1.0 + 5.0 * buried));
#else
    float grain = shoal_grain(), sum = 0.0, radius = 0.003 * shoal_size.y * pow(1.3, fract(7.0 * grain));
    vec2 arm = vec2(cos(3.1416 * grain), sin(3.1416 * grain));
    for (int i = 0; i < 12; i++) {
        // With less blur, thin things would leave speckles; with more, near ones would have dark rims.
        float blur = 0.35 * radius;
        vec2 pair = vec2(shoal_tap(shoal_picture, radius * arm, blur).a, shoal_tap(shoal_picture, -radius * arm, blur).a);
        vec2 slopes = (pair / max(solid.a, 1e-3) - 1.001) / (radius * shoal_view.samples * shoal_view.pixel);
        // On a plane the two cancel. What towers over the pixel is only passing in front of it.
        vec2 sines = slopes * inversesqrt(1.0 + slopes * slopes);
        float highest = max(slopes.x, slopes.y);
        sum += max(sines.x + sines.y, 0.0) / (1.0 + 0.04 * highest * highest);
        arm = mat2(0.3624, 0.932, -0.932, 0.3624) * arm;
        radius *= 1.3;
    }
    return shoal_exposed(solid.rgb, shoal_brightness) * exp(-0.17 * sum);
#endif
}

void shoal_fragment_main() {
    vec3 color = vec3(0.0);
#ifdef SHOAL_SOLIDS
    vec4 solid = textureLod(shoal_picture, shoal_at, 0.0);
    if (solid.rgb != vec3(0.0)) color = shoal_occluded(solid);
#endif
#ifdef SHOAL_GLOW
    color += shoal_glowing() * (1.0 - color);
#endif
    float rim = smoothstep(0.0, 0.75, length(shoal_at - 0.5));
    vec3 background = mix(vec3(0.0052, 0.008, 0.017), vec3(0.0014, 0.002, 0.0042), rim);
    color += background * max(1.0 - 5.0 * shoal_brightest(color), 0.0);
    // Dithered, or the dark gradient shows bands.
    shoal_result = vec4(shoal_display(color) + (shoal_grain() - 0.5) / 255.0, 1.0);
}
