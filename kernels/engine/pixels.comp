// A per-pixel pass for record shoal_args.x, as a fragment shader or as a compute shader. Its targets are shoal_args.y
// wide and shoal_args.w high.
#if SHOAL_FOREIGN
vec4 shoal_pixel(vec2 pixel);
void shoal_pixels(vec2 pixel, out vec4 values[1]) { values[0] = shoal_pixel(pixel); }
#else
// Generated.
void shoal_pixels(SHOAL_POINT pixel, out vec4 values[SHOAL_TARGETS]);
#endif

uint shoal_pixel_index(uvec3 pixel) { return pixel.x + shoal_args.y * (pixel.y + shoal_args.w * pixel.z); }

void shoal_run_pixel(uvec3 pixel, out vec4 values[SHOAL_TARGETS]) {
    shoal_enter_record(shoal_args.x, shoal_pixel_index(pixel), 0u);
    shoal_pixels(SHOAL_POINT(vec3(pixel) + 0.5), values);
}

#if SHOAL_FRAGMENT
layout(location = 0) out vec4 shoal_colors[SHOAL_TARGETS];

// With the discard first, llvmpipe takes minutes to compile some shaders that otherwise take it a second.
void main() {
    bool halted = shoal_halted();
    if (!halted) {
        uvec3 pixel = uvec3(gl_FragCoord.xy, 0);
        vec4 values[SHOAL_TARGETS];
        shoal_run_pixel(pixel, values);
        shoal_colors = values;
        shoal_check_targets(shoal_pixel_index(pixel), values);
        shoal_check_loops();
    }
    if (halted) discard;
}

#if SHOAL_SOFTWARE
bool shoal_leave() {
    shoal_check_loops();
    return true;
}
#define discard if (shoal_leave()) discard; else shoal_leave()
#endif
#else
#if SHOAL_DERIVATIVES
layout(derivative_group_linearNV) in;
#endif
vec4 shoal_frag_coord;

// A group is a tile of 16 by 8 pixels, and each four threads in turn are a square, as derivatives need. For their
// sake too, threads past the image's edge run like the others.
void main() {
    if (shoal_halted()) return;
    uint tile = shoal_thread / SHOAL_GROUP, lane = gl_LocalInvocationID.x;
    uint columns = (shoal_args.y + 15u) / 16u, rows = (shoal_args.w + 7u) / 8u, row = tile / columns;
    uvec3 pixel = uvec3(tile - row * columns, row, 0);
    if (SHOAL_DIMENSIONS == 3) pixel.yz = uvec2(row % rows, row / rows);
    pixel.xy = pixel.xy * uvec2(16, 8) + uvec2((lane & 1u) | (lane >> 1 & 6u) | (lane >> 2 & 8u), (lane >> 1 & 1u) | (lane >> 3 & 2u) | (lane >> 4 & 4u));
    shoal_frag_coord = vec4(vec2(pixel.xy) + 0.5, 0.5, 1.0);
    vec4 values[SHOAL_TARGETS];
    shoal_run_pixel(pixel, values);
    if (pixel.x >= shoal_args.y || pixel.y >= shoal_args.w) return;
    for (int i = 0; i < SHOAL_TARGETS; i++) imageStore(shoal_targets[i], SHOAL_PIXEL(pixel), values[i]);
    shoal_check_targets(shoal_pixel_index(pixel), values);
    shoal_check_loops();
}
#define gl_FragCoord shoal_frag_coord
#endif
