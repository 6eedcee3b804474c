// One triangle that covers the target. The fragment stage follows in another file.
#ifdef SHOAL_VERTEX_STAGE
out vec2 shoal_at; // From 0 to 1.

void main() {
    shoal_at = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
    gl_Position = vec4(2.0 * shoal_at - 1.0, 0.0, 1.0);
}
#else
in vec2 shoal_at;
#endif
