// A mesh for each particle. It follows one of the mesh_*.glsl files, which defines
//     Vertex shoal_mesh(int grid, vec2 at)
// whose colour multiplies the particle's. A built-in mesh starts with a JSON header. `grids` lists each grid's cells along
// x and y, at the coarsest. A `curved` mesh may be drawn with a multiple of those, and a grid is left out while it has
// less than one. `girth` is the diameter of a point that stands in for the mesh.
SHOAL_VARYING vec3 shoal_place, shoal_normal, shoal_tint;
SHOAL_VARYING vec2 shoal_uv;

#ifdef SHOAL_VERTEX_STAGE
void shoal_vertex_main() {
    gl_Position = SHOAL_HIDDEN;
    if (shoal_copy() >= shoal_view.count) return;
    Vertex v = shoal_mesh(int(shoal_knot.z), shoal_knot.xy);
    ShoalCorner c = shoal_corner(shoal_copy(), v.offset, v.normal, v.uv);
    shoal_place = c.place;
    shoal_normal = shoal_unit(c.normal);
    shoal_tint = c.color * v.color;
    shoal_uv = c.uv;
    gl_Position = shoal_project(c.place);
}
#endif

#ifdef SHOAL_FRAGMENT_STAGE
uniform sampler2D shoal_texture;

void shoal_fragment_main() {
#ifdef SHOAL_CASTING
    shoal_result = vec4(0.0);
#else
    // Fins have two sides, and a hook may mirror the mesh, so the winding doesn't tell which side this is.
    vec3 face = cross(shoal_unit(dFdx(shoal_place)), shoal_unit(dFdy(shoal_place)));
    vec3 normal = shoal_unit(dot(shoal_normal, face) < 0.0 ? -shoal_normal : shoal_normal);
    vec3 color = shoal_tint;
#ifdef SHOAL_TEXTURED
    color *= shoal_display(texture(shoal_texture, shoal_uv).rgb);
#endif
    Surface s = shoal_surface(shoal_place, normal, color, shoal_uv, shoal_light_on(shoal_place, normal));
    shoal_result = shoal_pixel(s, shoal_place, shoal_satin(s, 1.0));
#endif
}
#endif
