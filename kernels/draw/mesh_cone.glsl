/*{ "grids": [[8, 1], [8, 1]], "curved": true, "girth": 0.55 }*/
// The side, then the base, which is 0.6 across. uv runs around the axis, and from the base to the tip.
Vertex shoal_mesh(int grid, vec2 at) {
    vec2 around = vec2(cos(6.2831853 * at.x), sin(6.2831853 * at.x));
    float height = grid == 0 ? at.y : 0.0;
    vec3 normal = grid == 0 ? normalize(vec3(around, 0.3)) : vec3(0.0, 0.0, -1.0);
    return Vertex(vec3(0.3 * (1.0 - at.y) * around, height - 0.5), normal, vec3(1.0), 0.0, vec2(at.x, height));
}
