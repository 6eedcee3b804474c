/*{ "grids": [[1, 1], [1, 1], [1, 1], [1, 1], [1, 1], [1, 1]], "curved": false, "girth": 1.2 }*/
// Each face has the whole of uv.
Vertex shoal_mesh(int grid, vec2 at) {
    vec3 normal = vec3(equal(ivec3(grid / 2), ivec3(0, 1, 2))) * (grid % 2 == 0 ? 1.0 : -1.0);
    vec3 up = vec3(0.0, 1.0 - abs(normal.y), -normal.y);
    return Vertex(0.5 * normal + mat2x3(cross(up, normal), up) * (at - 0.5), normal, vec3(1.0), 0.0, at);
}
