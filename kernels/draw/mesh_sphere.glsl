/*{ "grids": [[8, 4]], "curved": true, "girth": 1 }*/
// uv is the longitude from -z and the latitude from -y.
Vertex shoal_mesh(int grid, vec2 at) {
    vec2 angle = (at - 0.5) * vec2(6.2831853, 3.1415927);
    vec3 normal = vec3(cos(angle.y) * sin(angle.x), sin(angle.y), cos(angle.y) * cos(angle.x));
    return Vertex(0.5 * normal, normal, vec3(1.0), 0.0, at);
}
