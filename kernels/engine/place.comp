// Lists the ranks of each bucket, in any order. This also counts every bucket back down to zero for the next step.
layout(std430, binding = SHOAL_IDS) restrict writeonly buffer ShoalIds { uint ids[]; };

void main() {
    if (shoal_vacant()) return;
    uvec2 bin = shoal_bins[shoal_thread];
    ids[shoal_start(bin.x) + atomicAdd(shoal_counts[bin.x], ~0u) - 1u] = bin.y;
}
