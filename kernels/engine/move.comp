// Copies the state into the order of bucket, then rank. That order depends on nothing but the state itself.
layout(std430, binding = SHOAL_CANDIDATES) restrict writeonly buffer ShoalCandidates { uint candidates[]; };

void main() {
    if (shoal_vacant()) return;
    // Backwards, because the end of what the last pass wrote is still in the cache.
    uint from = shoal_first_slot + shoal_living - 1u - shoal_thread;
    ShoalWords w = shoal_load(from);
    uint bucket = shoal_bucket(w), rank = shoal_rank(from, w);
    uint slot = shoal_start(bucket), other = shoal_last_arrival(bucket);
    for (uint left = shoal_start(bucket + 1u) - slot; left != 0u; left--) {
        uvec2 link = shoal_chains[other];
        slot += uint(link.y < rank);
        other = link.x;
    }
    shoal_store(slot, w);
    // Positions again, as four x, four y and four z, for the distance tests.
    for (uint axis = 0u; axis < 3u; axis++) candidates[slot / 4u * 12u + 4u * axis + (slot & 3u)] = w.at[axis];
    shoal_check_loops();
}
