// Gathers what a pass scatters, in two words for each channel of each pixel. blit.comp moves that into the image.
// Integer atomics make the result the same in any order.
layout(std430, binding = SHOAL_SPLATS) restrict buffer ShoalSplats { uint shoal_splats[]; };

// False if the value or the sum is out of range.
bool shoal_splat(uint word, float value) {
#if SHOAL_REPLACES
    // This keeps the order of floats, and leaves 0 for a pixel that nothing hit.
    uint bits = floatBitsToUint(value);
    atomicMax(shoal_splats[word], bits ^ (bits >= 0x80000000u ? ~0u : 0x80000000u));
    return true;
#else
    if (abs(value) >= 2147483648.0) return false;
    // A signed number of 64 bits, in units of 2^-32.
    uint high = uint(abs(value)), low = uint(fract(abs(value)) * 4294967296.0);
    if (value < 0.0) high = ~high + uint(low == 0u), low = -low;
    if (low != 0u) high += uint(atomicAdd(shoal_splats[word], low) > ~low);
    if (high == 0u) return true;
    uint old = atomicAdd(shoal_splats[word + 1u], high);
    return ((old ^ old + high) & (high ^ old + high)) < 0x80000000u;
#endif
}

void scatter(ivec3 pixel, vec4 value) {
    uint index;
    if (!shoal_locate_pixel(pixel, textureSize(SHOAL_SCATTER_SAMPLER, 0), index)) return;
    bool fits = true;
    for (uint c = 0u; c < SHOAL_SCATTER_CHANNELS; c++)
        if (!shoal_is_finite(vec4(value[c])) || !shoal_splat(2u * (index * SHOAL_SCATTER_CHANNELS + c), value[c])) fits = false;
    if (!fits && SHOAL_CHECKS != 0) shoal_blame(SHOAL_MAX_FIELDS + SHOAL_SCATTER_IMAGE, index);
}

void scatter(ivec2 pixel, vec4 value) { scatter(ivec3(pixel, 0), value); }
