// Solid points: sprites that are lit like balls.
flat SHOAL_VARYING vec4 shoal_ball;
flat SHOAL_VARYING vec3 shoal_tint;
flat SHOAL_VARYING vec2 shoal_uv;
flat SHOAL_VARYING float shoal_shade;

#ifdef SHOAL_VERTEX_STAGE
#ifdef SHOAL_CLOUD
uniform sampler2D shoal_density;

// The optical depth between a point and the light, from the sums that density.glsl makes.
float shoal_shade_at(vec3 place) {
    vec3 p = shoal_from_light(place);
    if (max(abs(p.x), abs(p.y)) > 1.4) return 0.0;
    vec3 moments = textureLod(shoal_density, 0.5 + p.xy / 2.8, 0.0).xyz;
    vec2 mean = moments.yz / max(moments.x, 1e-4);
    float reach = 2.0 * sqrt(max(mean.y - mean.x * mean.x, 0.004));
    // Points too small to show their own shape leave it to the shadow to show the cloud's.
    float opacity = min(2.8 * pow(float(shoal_view.count) / 16384.0, 0.28), 10.0);
    // The bias keeps a thin sheet from shading itself.
    return opacity * min(moments.x, 2.5) * smoothstep(-reach, reach, p.z - mean.x - 0.11);
}
#endif

void shoal_vertex_main() {
    ShoalCorner c = shoal_centre(uint(gl_VertexID));
    float diameter = SHOAL_GIRTH * c.size;
    gl_Position = diameter > 0.0 ? shoal_project(c.place) : SHOAL_HIDDEN;
    gl_PointSize = clamp(diameter / shoal_pixel_at(c.place), 1.5, 64.0 * shoal_view.samples);
#ifndef SHOAL_CASTING
    if (!(shoal_depth(c.place) > diameter)) gl_Position = SHOAL_HIDDEN;
    shoal_ball = vec4(c.place, 0.5 * diameter);
    shoal_tint = c.color;
    shoal_uv = c.uv;
#ifdef SHOAL_CLOUD
    shoal_shade = shoal_shade_at(c.place);
#else
    shoal_shade = -log(max(shoal_light_at(c.place, shoal_view.light[2], 3.0, 6.0 * diameter), 0.05));
#endif
#endif
}
#endif

#ifdef SHOAL_FRAGMENT_STAGE
void shoal_fragment_main() {
    vec2 p = vec2(2.0, -2.0) * (gl_PointCoord - 0.5);
    float inside = 1.0 - dot(p, p);
    if (inside < 0.0) discard;
#ifdef SHOAL_CASTING
    shoal_result = vec4(0.0);
#else
    vec3 normal = shoal_view.camera * vec3(p, sqrt(inside));
    Surface s = shoal_surface(shoal_ball.xyz + shoal_ball.w * normal, normal, shoal_tint, shoal_uv, exp(-shoal_shade));
    shoal_result = shoal_pixel(s, shoal_ball.xyz, shoal_satin(s, 1.0 / (1.0 + 0.5 * shoal_shade)));
#endif
}
#endif
