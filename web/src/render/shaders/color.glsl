uniform vec3 ramp[8];
uniform vec2 range;
uniform int components;

// Turns the value of the view's colour field into linear light.
vec3 color_of(vec4 value) {
#if defined(COLOR_RGB)
    return pow(clamp(value.rgb, 0.0, 1.0), vec3(2.2));
#elif defined(COLOR_DIRECTION)
    // The hue is the compass heading. Climbing turns it gold, and diving a deep blue.
    vec3 d = value.xyz / max(length(value.xyz), 1e-18);
    float at = mod(atan(d.z, d.x + 1e-9) * (8.0 / 6.2831853), 8.0);
    float climb = 1.0 - sqrt(max(1.0 - d.y * d.y, 0.0));
    // Mixing square roots keeps the colours in between from washing out.
    vec3 hue = mix(sqrt(ramp[int(at) & 7]), sqrt(ramp[(int(at) + 1) & 7]), fract(at));
    hue = mix(hue, d.y > 0.0 ? vec3(1.0, 0.8, 0.36) : vec3(0.16, 0.3, 0.85), climb);
    return hue * hue;
#elif defined(COLOR_RAMP)
    float magnitude = components == 1 ? value.x : components == 4 ? length(value) : length(value.xyz);
    float at = 6.9999 * clamp((magnitude - range.x) / (range.y - range.x), 0.0, 1.0);
    return mix(ramp[int(at)], ramp[int(at) + 1], fract(at));
#else
    return ramp[4];
#endif
}
