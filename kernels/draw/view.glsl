// The camera and the light. Every drawing program starts with this file.
//
// The files in this folder are GLSL ES 3.00, and hold both stages. A place is a position less the eye's, which keeps
// its precision far from the origin. docs/architecture.md lists the order in which a host joins the files.

// The server's compute shaders take both stages at once, and kernels/render/stages.glsl defines these for them.
#if !defined(SHOAL_FRAGMENT_STAGE)
#define SHOAL_VARYING out
#define SHOAL_ATTRIBUTE layout(location = 0) in
#define shoal_vertex_main main
#elif !defined(SHOAL_VERTEX_STAGE)
#define SHOAL_VARYING in
#define shoal_fragment_main main
out vec4 shoal_result;
#endif

struct ShoalView {
    vec3 eye, up;
    mat3 camera;  // Right, up and back.
    mat3 light;   // Two axes across the light, and the direction to it.
    vec4 lens;    // The projection's scale and shift.
    float focus;  // How far away the camera's target is.
    float pixel;  // The width of one of the target's pixels, at distance 1.
    float samples; // The target's pixels across one of the picture's.
    vec3 centre;  // The place of the ball that holds most particles.
    float radius;
    float size;   // Of a particle, before the hooks.
    uint count;   // Of the particles to draw.
};
uniform ShoalView shoal_view;

const vec4 SHOAL_HIDDEN = vec4(2.0, 2.0, 2.0, 1.0);

vec3 shoal_unit(vec3 v) { return v * inversesqrt(max(dot(v, v), 1e-36)); }

float shoal_depth(vec3 place) { return -dot(place, shoal_view.camera[2]); }

// Through a point of the target, from (0, 0) to (1, 1).
vec3 shoal_ray(vec2 at) { return shoal_view.camera * vec3((2.0 * at - 1.0 - shoal_view.lens.zw) / shoal_view.lens.xy, -1.0); }

// In radii from the centre, with z away from the light.
vec3 shoal_from_light(vec3 place) {
    return (place - shoal_view.centre) * shoal_view.light * vec3(1.0, 1.0, -1.0) / shoal_view.radius;
}

// The shadow map gives three quarters of each axis to the ball, and squeezes all the rest of space into its margins.
const float SHOAL_SHADOW_REACH = 1.2;
vec3 shoal_squeeze(vec3 place) { return 1.0 + 3.0 * max(abs(shoal_from_light(place)) / SHOAL_SHADOW_REACH - 1.0, 0.0); }

vec3 shoal_in_shadow_map(vec3 place) {
    vec3 p = shoal_from_light(place) / SHOAL_SHADOW_REACH;
    return 0.75 * clamp(p, -1.0, 1.0) + 0.25 * sign(p) * (1.0 - 1.0 / shoal_squeeze(place));
}

float shoal_shadow_texel() { return 2.0 * SHOAL_SHADOW_REACH * shoal_view.radius / (0.75 * SHOAL_SHADOW_SIZE); }

// A shape is drawn by the same code for the eye and for the light. These three tell it where it is seen from.
#ifdef SHOAL_CASTING
vec4 shoal_project(vec3 place) { return vec4(shoal_in_shadow_map(place), 1.0); }
vec3 shoal_to_viewer(vec3 place) { return shoal_view.light[2]; }
float shoal_pixel_at(vec3 place) { return shoal_shadow_texel(); }
#else
vec4 shoal_project(vec3 place) {
    float depth = shoal_depth(place);
    vec2 across = (place * shoal_view.camera).xy * shoal_view.lens.xy + shoal_view.lens.zw * depth;
    // There is no far plane, which would cut off outliers.
    return vec4(across, 0.99999 * depth - 0.004 * shoal_view.focus, depth);
}
vec3 shoal_to_viewer(vec3 place) { return -shoal_unit(place); }
float shoal_pixel_at(vec3 place) { return shoal_view.pixel * abs(shoal_depth(place)); }
#endif

// What gl_FragDepth takes.
float shoal_window_depth(vec3 place) {
    vec4 clip = shoal_project(place);
    return 0.5 + 0.5 * clip.z / clip.w;
}

// 0 at the back of the ball and 1 at its front.
float shoal_forwardness(vec3 place) {
    float front = max(shoal_depth(shoal_view.centre) - shoal_view.radius, 0.0);
    return clamp(1.0 - (shoal_depth(place) - front) / (2.0 * shoal_view.radius), -0.5, 1.5);
}

// The picture's alpha, from which finish.glsl finds crevices. Inverse depth runs straight across a plane.
float shoal_nearness(vec3 place) {
#ifdef SHOAL_CLOUD
    return shoal_forwardness(place);
#else
    return 0.8 * shoal_view.focus / shoal_depth(place);
#endif
}

vec3 shoal_linear(vec3 display) {
    return mix(pow((max(display, 0.0) + 0.055) / 1.055, vec3(2.4)), display / 12.92, lessThan(display, vec3(0.04045)));
}

vec3 shoal_display(vec3 linear) {
    return mix(1.055 * pow(max(linear, 1e-9), vec3(1.0 / 2.4)) - 0.055, 12.92 * linear, lessThan(linear, vec3(0.0031308)));
}
