// A ribbon through each strand, turned to face the viewer and lit as a round fibre.
SHOAL_VARYING vec3 shoal_place, shoal_tangent, shoal_tint;
SHOAL_VARYING vec2 shoal_uv;
SHOAL_VARYING float shoal_across; // From -1 to 1.
flat SHOAL_VARYING float shoal_tilt;

#ifdef SHOAL_VERTEX_STAGE
ShoalCorner shoal_strand_corner(int along) {
    along = clamp(along, 0, SHOAL_STRAND_LENGTH - 1);
    vec2 uv = vec2(float(along) / float(SHOAL_STRAND_LENGTH - 1), shoal_knot.y);
    return shoal_corner(shoal_copy() * uint(SHOAL_STRAND_LENGTH) + uint(along), vec3(0.0), vec3(0.0), uv);
}

void shoal_vertex_main() {
    gl_Position = SHOAL_HIDDEN;
    if (shoal_copy() >= shoal_view.count / uint(SHOAL_STRAND_LENGTH)) return;
    int along = int(round(shoal_knot.x * float(SHOAL_STRAND_LENGTH - 1)));
    ShoalCorner c = shoal_strand_corner(along);
    shoal_tangent = shoal_unit(shoal_strand_corner(along + 1).place - shoal_strand_corner(along - 1).place);
    shoal_across = 2.0 * shoal_knot.y - 1.0;
    // A ribbon under a pixel wide would break into dots.
    float width = c.size > 0.0 ? max(c.size, shoal_pixel_at(c.place)) : 0.0;
    shoal_place = c.place + 0.5 * width * shoal_across * shoal_unit(cross(shoal_tangent, shoal_to_viewer(c.place)));
    shoal_tint = c.color;
    shoal_uv = c.uv;
    // No two fibres have their highlights in quite the same place.
    shoal_tilt = 0.14 * (float(shoal_copy() * 0x9e3779b9u >> 16) / 65536.0 - 0.5);
    gl_Position = shoal_project(shoal_place);
}
#endif

#ifdef SHOAL_FRAGMENT_STAGE
void shoal_fragment_main() {
#ifdef SHOAL_CASTING
    shoal_result = vec4(0.0);
#else
    vec3 tangent = shoal_unit(shoal_tangent), side = shoal_unit(cross(tangent, shoal_to_viewer(shoal_place)));
    vec3 normal = shoal_across * side + sqrt(max(1.0 - shoal_across * shoal_across, 0.0)) * cross(side, tangent);
    // Light seeps some way into hair.
    float light = shoal_light_at(shoal_place, shoal_view.light[2], 4.0, 0.12 * shoal_view.radius);
    Surface s = shoal_surface(shoal_place, normal, shoal_tint, shoal_uv, light);
    s.tangent = tangent;
    shoal_result = shoal_pixel(s, shoal_place, shoal_fibre(s, shoal_tilt));
#endif
}
#endif
