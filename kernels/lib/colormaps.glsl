// Colour maps, as display values. The viewer's ramps are these: eight evenly spaced sRGB stops each.
// None starts at black, which would hide points on a dark background.
const int shoal_viridis[8] = int[8](0x440154, 0x46327e, 0x365c8d, 0x277f8e, 0x1fa187, 0x4ac16d, 0xa0da39, 0xfde725);
const int shoal_ember[8] = int[8](0x3a1a86, 0x6a1a80, 0xa01e5e, 0xd42e34, 0xf5541a, 0xff8014, 0xffab2e, 0xffd470);
const int shoal_ice[8] = int[8](0x1c2a78, 0x1f47a8, 0x2169cc, 0x2b8fe0, 0x45b4ea, 0x74d2f0, 0xaeeaf7, 0xf0fcff);

vec3 to_linear(vec3 display) {
    return mix(pow((max(display, 0.0) + 0.055) / 1.055, vec3(2.4)), display / 12.92, lessThan(display, vec3(0.04045)));
}

vec3 to_display(vec3 light) {
    return mix(1.055 * pow(max(light, 1e-9), vec3(1.0 / 2.4)) - 0.055, 12.92 * light, lessThan(light, vec3(0.0031308)));
}

vec3 shoal_stop_light(int stop) { return to_linear(vec3((ivec3(stop) >> ivec3(16, 8, 0)) & 255) / 255.0); }

// The stop at or below t, and the colour at t, mixed in linear light from that stop and the next.
int shoal_stop_below(float t) { return int(clamp(7.0 * t, 0.0, 6.0)); }
vec3 shoal_between_stops(int low, int high, float t) {
    float share = clamp(7.0 * t - float(shoal_stop_below(t)), 0.0, 1.0);
    return to_display(mix(shoal_stop_light(low), shoal_stop_light(high), share));
}

vec3 viridis(float t) {
    int i = shoal_stop_below(t);
    return shoal_between_stops(shoal_viridis[i], shoal_viridis[i + 1], t);
}

vec3 ember(float t) {
    int i = shoal_stop_below(t);
    return shoal_between_stops(shoal_ember[i], shoal_ember[i + 1], t);
}

vec3 ice(float t) {
    int i = shoal_stop_below(t);
    return shoal_between_stops(shoal_ice[i], shoal_ice[i + 1], t);
}

// The hue is in turns from red.
vec3 hsv(float hue, float saturation, float value) {
    vec3 turns_away = abs(fract(hue - vec3(0.0, 1.0, 2.0) / 3.0 + 0.5) - 0.5);
    return value * (1.0 - saturation * clamp(6.0 * turns_away - 1.0, 0.0, 1.0));
}
