// The view's colour maps. A ramp's stops are those of lib/colormaps.glsl.
uniform int shoal_ramp[8];
uniform vec2 shoal_range;

// A ramp shows one component, or for -1 the length. A viewer's own choice is in uniforms, so that one program serves all.
#ifdef SHOAL_COLOR_CHOSEN
uniform int shoal_component;
uniform int shoal_map; // 0 for a ramp, 1 for direction, 2 for rgb.
#else
const int shoal_component = SHOAL_COLOR_COMPONENTS == 1 ? 0 : -1;
#endif

// Once around the compass, from +x towards +z.
const int SHOAL_COMPASS[8] = int[8](0xff5a4a, 0xff9a2e, 0xd8d83c, 0x2ed6a0, 0x10bce6, 0x2f80ff, 0x8a58ff, 0xf04aa8);

vec3 shoal_rgb(int hex) { return vec3((ivec3(hex) >> ivec3(16, 8, 0)) & 255) / 255.0; }

vec3 shoal_compass(int point) { return shoal_rgb(SHOAL_COMPASS[point & 7]); }

// The hue is the compass heading. Climbing turns it gold, and diving a deep blue.
vec3 shoal_direction_color(vec4 value) {
    vec3 d = shoal_unit(value.xyz);
    float at = mod(atan(d.z, d.x + 1e-9) * (8.0 / 6.2831853), 8.0);
    float climb = 1.0 - sqrt(max(1.0 - d.y * d.y, 0.0));
    vec3 hue = mix(shoal_compass(int(at)), shoal_compass(int(at) + 1), fract(at));
    return mix(hue, d.y > 0.0 ? vec3(1.0, 0.82, 0.4) : vec3(0.18, 0.33, 0.87), climb);
}

float shoal_magnitude(vec4 value) { return shoal_component < 0 ? length(value) : value[max(shoal_component, 0)]; }

vec3 shoal_ramp_color(vec4 value) {
    float at = 6.9999 * clamp((shoal_magnitude(value) - shoal_range.x) / (shoal_range.y - shoal_range.x), 0.0, 1.0);
    return shoal_display(mix(shoal_linear(shoal_rgb(shoal_ramp[int(at)])), shoal_linear(shoal_rgb(shoal_ramp[int(at) + 1])), fract(at)));
}

// The display colour for a value of the colour field, whose missing components are zero.
vec3 shoal_color(vec4 value) {
#if defined(SHOAL_COLOR_CHOSEN)
    return shoal_map == 0 ? shoal_ramp_color(value) : shoal_map == 1 ? shoal_direction_color(value) : clamp(value.rgb, 0.0, 1.0);
#elif defined(SHOAL_COLOR_RGB)
    return clamp(value.rgb, 0.0, 1.0);
#elif defined(SHOAL_COLOR_DIRECTION)
    return shoal_direction_color(value);
#elif defined(SHOAL_COLOR_RAMP)
    return shoal_ramp_color(value);
#elif defined(SHOAL_PAINTED)
    // The mesh has a texture or colours of its own.
    return vec3(1.0);
#else
    return shoal_rgb(shoal_ramp[4]);
#endif
}
