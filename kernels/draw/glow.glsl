// Additive points. One of the view's size adds a unit of light, however far away it is.
flat SHOAL_VARYING vec4 shoal_spark; // Its light at the centre, and the nearness of its front.

#ifdef SHOAL_VERTEX_STAGE
void shoal_vertex_main() {
    ShoalCorner c = shoal_centre(uint(gl_VertexID));
    gl_Position = c.size > 0.0 && shoal_depth(c.place) > c.size ? shoal_project(c.place) : SHOAL_HIDDEN;
    // A splat narrower than this would flicker as it crosses pixels. Its mean is pi / 12.
    gl_PointSize = clamp(c.size / shoal_pixel_at(c.place), 2.4, 24.0 * shoal_view.samples);
    float spread = gl_PointSize * shoal_view.size / c.size;
    vec3 light = shoal_linear(max(c.color, 0.0)) / (0.2618 * spread * spread);
    shoal_spark = vec4(light, shoal_nearness(0.99 * c.place + c.size * shoal_view.camera[2]));
}
#endif

#ifdef SHOAL_FRAGMENT_STAGE
uniform sampler2D shoal_picture;
uniform vec2 shoal_glow_size;

void shoal_fragment_main() {
    vec2 p = 2.0 * gl_PointCoord - 1.0;
    float inside = 1.0 - dot(p, p);
    if (inside < 0.0) discard;
#ifdef SHOAL_SOLIDS
    if (textureLod(shoal_picture, gl_FragCoord.xy / shoal_glow_size, 0.0).a > shoal_spark.a) discard;
#endif
    shoal_result = vec4(shoal_spark.rgb * inside * inside, 0.0);
}
#endif
