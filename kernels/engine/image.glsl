// What the passes that write images share.

// Whether a pixel lies in an image of this size, and its place in a download.
bool shoal_locate_pixel(ivec3 pixel, ivec3 size, out uint index) {
    index = uint(pixel.x) + uint(size.x) * (uint(pixel.y) + uint(size.y) * uint(pixel.z));
    return all(lessThan(uvec3(pixel), uvec3(size)));
}

bool shoal_locate_pixel(ivec3 pixel, ivec2 size, out uint index) {
    return shoal_locate_pixel(pixel, ivec3(size, 1), index);
}

// Halts at a value that is not finite, or won't be once the image holds it.
void shoal_check_pixel(uint image, uint channels, uint index, vec4 value) {
    uint limit = (shoal_run.half_images >> image & 1u) != 0u ? floatBitsToUint(65520.0) : 0x7f800000u;
    uvec4 magnitudes = (floatBitsToUint(value) & 0x7fffffffu) * uvec4(lessThan(uvec4(0, 1, 2, 3), uvec4(channels)));
    if (any(greaterThanEqual(magnitudes, uvec4(limit)))) shoal_blame(SHOAL_MAX_FIELDS + image, index);
}

#if SHOAL_TARGETS
#if !SHOAL_FRAGMENT
layout(binding = 0) restrict writeonly uniform SHOAL_IMAGE shoal_targets[SHOAL_TARGETS];
#endif
// Generated. It calls shoal_check_pixel for each target, unless the pass only renders.
void shoal_check_targets(uint index, vec4 values[SHOAL_TARGETS]);
#endif
