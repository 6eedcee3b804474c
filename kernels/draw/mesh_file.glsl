// An uploaded mesh. Its knots only tell the copies apart, and the vertices come with them.
#ifdef SHOAL_VERTEX_STAGE
layout(location = 1) in vec3 shoal_file_position;
layout(location = 2) in vec3 shoal_file_normal;
layout(location = 3) in vec2 shoal_file_uv;
layout(location = 4) in vec3 shoal_file_color;

Vertex shoal_mesh(int grid, vec2 at) {
    return Vertex(shoal_file_position, shoal_file_normal, shoal_file_color, 0.0, shoal_file_uv);
}
#endif
