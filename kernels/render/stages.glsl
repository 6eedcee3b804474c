// Lets a compute shader call the vertex and the fragment stage of a file in kernels/draw. What the driver would pass
// between them is in global variables, and the compiler drops what a caller doesn't read.
#define SHOAL_VARYING
#define SHOAL_ATTRIBUTE
#define flat
#define gl_VertexID int(shoal_row)
#define gl_InstanceID int(shoal_row)
#define gl_Position shoal_clip
#define gl_PointSize shoal_point_size
#define gl_PointCoord shoal_point_coord
#define gl_FragCoord shoal_frag_coord
#define gl_FragDepth shoal_frag_depth
#define discard { shoal_discarded = true; return; }
#define SHOAL_SLOT_OF(row) shoal_slot

uint shoal_row, shoal_slot;
vec4 shoal_clip, shoal_frag_coord, shoal_result;
vec2 shoal_point_coord, shoal_at;
float shoal_point_size, shoal_frag_depth;
bool shoal_discarded;

uniform ivec2 shoal_target; // Its size.

uint shoal_invocation() {
    return (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
}

// Readies the fragment stage for a pixel of a target of this size, and tells whether it lies inside.
bool shoal_enter_pixel(ivec2 pixel, ivec2 size) {
    shoal_frag_coord = vec4(vec2(pixel) + 0.5, 0.0, 1.0);
    shoal_at = shoal_frag_coord.xy / vec2(size);
    shoal_discarded = false;
    return all(lessThan(uvec2(pixel), uvec2(size)));
}

uint shoal_index_of(ivec2 pixel) { return uint(pixel.y * shoal_target.x + pixel.x); }
