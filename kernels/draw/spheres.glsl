// Spheres, or with SHOAL_PROPS the model's props. Each is a square that faces the viewer, through which rays are cast.
flat SHOAL_VARYING vec4 shoal_ball;
flat SHOAL_VARYING vec3 shoal_tint;
flat SHOAL_VARYING vec2 shoal_uv;
SHOAL_VARYING vec3 shoal_aim; // From the centre to this point of the square, in radii.

#ifdef SHOAL_VERTEX_STAGE
void shoal_vertex_main() {
    gl_Position = SHOAL_HIDDEN;
#ifdef SHOAL_PROPS
    shoal_begin();
    vec4 ball = prop(int(shoal_copy()));
    ShoalCorner c = ShoalCorner(ball.xyz - shoal_view.eye, vec3(0.0), vec3(0.5, 0.52, 0.57), 2.0 * ball.w, vec2(0.0));
#else
    if (shoal_copy() >= shoal_view.count) return;
    ShoalCorner c = shoal_centre(shoal_copy());
#endif
    if (!(c.size > 0.0)) return;
    float radius = max(0.5 * c.size, 0.75 * shoal_pixel_at(c.place)), reach = 1.0;
#ifndef SHOAL_CASTING
    // The cone of rays that graze the sphere is wider than the sphere where it passes the centre.
    float sine = radius / length(c.place);
    if (!(sine < 0.9999)) return;
    reach = inversesqrt(1.0 - sine * sine);
#endif
    vec3 back = shoal_to_viewer(c.place);
    vec3 side = shoal_unit(cross(abs(back.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0), back));
    shoal_aim = mat2x3(side, cross(back, side)) * (2.0 * shoal_knot.xy - 1.0) * reach;
    shoal_ball = vec4(c.place, radius);
    shoal_tint = c.color;
    shoal_uv = c.uv;
    gl_Position = shoal_project(c.place + radius * shoal_aim);
}
#endif

#ifdef SHOAL_FRAGMENT_STAGE
void shoal_fragment_main() {
    vec3 back = shoal_to_viewer(shoal_ball.xyz + shoal_ball.w * shoal_aim);
    vec3 miss = shoal_aim - dot(shoal_aim, back) * back;
    float inside = 1.0 - dot(miss, miss);
    if (inside < 0.0) discard;
#ifdef SHOAL_CASTING
    // The disc through the centre casts the same shadow, and can't fall on the sphere's own lit half.
    shoal_result = vec4(0.0);
#else
    vec3 normal = miss + sqrt(inside) * back, place = shoal_ball.xyz + shoal_ball.w * normal;
    gl_FragDepth = shoal_window_depth(place);
    Surface s = shoal_surface(place, normal, shoal_tint, shoal_uv, shoal_light_on(place, normal));
    shoal_result = shoal_pixel(s, place, shoal_satin(s, 1.0));
#endif
}
#endif
