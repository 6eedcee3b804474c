// Copies the state into the order of bucket, then rank. That order depends on nothing but the state itself.
layout(std430, binding = SHOAL_IDS) restrict readonly buffer ShoalIds { uint ids[]; };
layout(std430, binding = SHOAL_CANDIDATES) restrict writeonly buffer ShoalCandidates { uint candidates[]; };

void main() {
    if (shoal_vacant()) return;
    ShoalWords w = shoal_load(shoal_thread);
    uvec2 bin = shoal_bins[shoal_thread];
    uint first = shoal_start(bin.x), end = shoal_start(bin.x + 1u), slot = first;
    for (uint i = first; i < end; i += 4u) {
        uvec4 at = i + uvec4(0, 1, 2, 3);
        uvec4 others = uvec4(ids[at.x], ids[at.y], ids[at.z], ids[at.w]);
        uvec4 lower = uvec4(lessThan(others, uvec4(bin.y))) & uvec4(lessThan(at, uvec4(end)));
        slot += lower.x + lower.y + lower.z + lower.w;
    }
    shoal_store(slot, w);
    // Positions again, as four x, four y and four z, for the distance tests.
    for (uint axis = 0u; axis < 3u; axis++) candidates[slot / 4u * 12u + 4u * axis + (slot & 3u)] = w.at[axis];
    shoal_check_loops();
}
