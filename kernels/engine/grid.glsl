// The grid. A cell is slightly wider than the radius, and is cut in four along x. The pieces of all space map onto a
// table of buckets by x + y * stride_y + z * stride_z, so a row of cells is a run of buckets.
//
// Each bucket's count, and behind those each bucket's last arrival. That slot starts a chain through the bucket. Only
// the count says where the chain ends, so the arrivals are never cleared.
layout(std430, binding = SHOAL_COUNTS) restrict buffer ShoalCounts { uint shoal_counts[]; };
#define shoal_last_arrival(bucket) shoal_counts[shoal_run.all_buckets + (bucket)]
// For each slot of the unsorted state, the next in its chain, and its own rank.
layout(std430, binding = SHOAL_CHAINS) restrict buffer ShoalChains { uvec2 shoal_chains[]; };

// The cell along one axis, and the place within it in 1024ths, at most 2 too low.
ivec2 shoal_locate_axis(float x) {
    uint bits = floatBitsToUint(x);
    // cells_per_unit has 12 significant bits, and so has each half of x. Both products are exact, so every kernel finds
    // the same cell however it was compiled, and no precision is lost far from the origin.
    float upper = uintBitsToFloat(bits & 0xfffff000u);
    float a = upper * shoal_own.cells_per_unit, b = (x - upper) * shoal_own.cells_per_unit;
    float whole = floor(a);
    int within = int((a - whole) * 1024.0) + int(floor(b * 1024.0));
    ivec2 found = ivec2(int(whole) + (within >> 10), within & 1023);
    // Out here floats are further apart than the radius, so neighbours have equal coordinates.
    if (abs(a) >= 67108864.0) found = ivec2(shoal_hash(bits), 512);
    return found;
}

struct ShoalPlace {
    uint cell; // The first of its four buckets, before the mask.
    ivec3 within;
};

ShoalPlace shoal_locate(vec3 position) {
    ivec2 x = shoal_locate_axis(position.x), y = shoal_locate_axis(position.y), z = shoal_locate_axis(position.z);
    uint cell = 4u * uint(x.x) + shoal_run.stride_y * uint(y.x) + shoal_run.stride_z * uint(z.x);
    return ShoalPlace(cell, ivec3(x.y, y.y, z.y));
}

// Each member of a troupe has a table of its own.
uint shoal_wrap(uint bucket) { return (bucket & shoal_run.bucket_mask) | shoal_member * (shoal_run.bucket_mask + 1u); }

uint shoal_bucket(ShoalWords w) {
    ShoalPlace place = shoal_locate(shoal_position(w));
    return shoal_wrap(place.cell + uint(place.within.x >> 8));
}

void shoal_bin(uint slot, ShoalWords w) {
    uint bucket = shoal_bucket(w);
    atomicAdd(shoal_counts[bucket], 1u);
    shoal_chains[slot] = uvec2(atomicExchange(shoal_last_arrival(bucket), slot), shoal_rank(slot, w));
}
