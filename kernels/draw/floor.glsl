// An endless floor, in a pool of light where the camera looks. It can't be seen from below.
uniform float shoal_floor; // Its height less the eye's.

// How much of this pixel the lines of a grid cover. They fade before they crowd.
float shoal_lines(vec2 cells, vec2 per_pixel) {
    vec2 pixels = abs(fract(cells + 0.5) - 0.5) / per_pixel;
    vec2 cover = (1.0 - smoothstep(0.0, shoal_view.samples, pixels)) * (1.0 - smoothstep(0.0, 0.1, per_pixel));
    return max(cover.x, cover.y);
}

vec3 shoal_floor_along(vec3 ray) { return ray * shoal_floor / min(ray.y, -1e-6); }

void shoal_fragment_main() {
    vec3 ray = shoal_ray(shoal_at), place = shoal_floor_along(ray);
    if (ray.y >= 0.0 || shoal_floor >= 0.0) discard;
    vec2 per_pixel = abs(shoal_floor_along(ray + shoal_view.pixel * shoal_view.camera[0]) - place).xz +
                     abs(shoal_floor_along(ray + shoal_view.pixel * shoal_view.camera[1]) - place).xz;
    // The grid's spacing is a power of ten, so that it gives the scale.
    float span = shoal_view.focus / shoal_view.lens.y, decade = log2(0.8 * span) / log2(10.0);
    vec4 cells = vec4(shoal_view.eye.xz + place.xz, per_pixel) / pow(10.0, floor(decade));
    float lines = max(shoal_lines(cells.xy, cells.zw) * (1.0 - fract(decade)), shoal_lines(cells.xy / 10.0, cells.zw / 10.0));

    float away = length(place.xz + shoal_view.focus * shoal_view.camera[2].xz) / (1.5 * span);
    float pool = 1.0 / ((1.0 + away * away) * (1.0 + away * away));
    vec3 sun = SHOAL_SUN * shoal_view.light[2].y * shoal_light_at(place, vec3(0.0), 3.5, 0.0);
    vec3 light = vec3(0.024, 0.032, 0.054) * (1.0 + 0.5 * lines) * pool * (SHOAL_SKY + sun);
#ifdef SHOAL_GLOW
    // Sparks need the dark.
    light *= 0.3;
#endif
    shoal_result = vec4(shoal_toned(light), shoal_nearness(place));
    // Pushed back a little, so that what lies flat on it shows.
    gl_FragDepth = shoal_window_depth(1.001 * place);
}
