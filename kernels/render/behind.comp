// Runs a fragment stage over the whole picture, and keeps what nothing hides.
layout(std430, binding = SHOAL_DEPTHS) restrict readonly buffer ShoalDepths { float shoal_depths[]; };
layout(binding = 0) restrict writeonly uniform image2D shoal_painted;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!shoal_enter_pixel(pixel, shoal_target)) return;
    shoal_fragment_main();
    if (!shoal_discarded && shoal_frag_depth < shoal_depths[shoal_index_of(pixel)]) imageStore(shoal_painted, pixel, shoal_result);
}
