/*{ "grids": [[3, 4], [1, 2], [1, 0.5], [0.5, 0.5], [0.5, 0.5]], "curved": true, "girth": 0.24 }*/
// The body, the tail, the back fin and two side fins. uv is the view from the side: x runs from the nose to the tail.

// Half the body's height, from 0 at the nose to 1 at the root of the tail.
float shoal_fish_height(float t) { return 0.3 * pow(t + 1e-6, 0.62) * (1.0 - t) * (1.25 - 0.5 * t) + 0.02 * t; }

Vertex shoal_mesh(int grid, vec2 at) {
    vec3 offset, normal = vec3(1.0, 0.0, 0.0);
    if (grid == 0) {
        // The rings crowd towards the nose, where the outline bends most.
        float t = at.x * (0.45 + 0.55 * at.x), height = shoal_fish_height(t), flat_sided = 0.52 - 0.45 * t * t * t;
        vec2 around = vec2(sin(6.2831853 * at.y), cos(6.2831853 * at.y));
        offset = vec3(flat_sided * height * around.x, height * around.y, 0.5 - 0.8 * t);
        normal = normalize(vec3(around.x / flat_sided, around.y, (shoal_fish_height(t + 0.01) - height) / 0.008));
    } else if (grid == 1) {
        float lobe = 2.0 * at.y - 1.0;
        offset = vec3(0.0, lobe * mix(0.02, 0.14, at.x), -0.29 - at.x * mix(0.09, 0.21, pow(abs(lobe), 1.4)));
    } else if (grid == 2) {
        float t = mix(0.32, 0.68, at.x), rise = 0.085 * (1.0 - at.x) * (1.0 - at.x) + 0.015;
        offset = vec3(0.0, 0.92 * shoal_fish_height(t), 0.5 - 0.8 * t) + at.y * rise * vec3(0.0, 1.0, -1.0);
    } else {
        vec3 side = vec3(grid == 3 ? 1.0 : -1.0, 1.0, 1.0);
        offset = side * (vec3(0.05, -0.045, 0.27) + at.x * mix(vec3(0.075, -0.035, -0.13), vec3(0.01, -0.01, -0.09), at.y));
        normal = side * vec3(0.38, 0.92, 0.0);
    }
    return Vertex(offset, normal, vec3(1.0), 0.0, vec2(0.5 - offset.z, 0.5 + offset.y));
}
