// Turns counts into starts. It also counts the deaths before each rank.
// Each group scans one tile of buckets, and the last to finish scans the tiles' totals.
// On the way it estimates the step's pairs, and halts if they are past the budget in shoal_args.x.
// shoal_args.y is the volume of a ball of the radius, in cells. With shoal_args.z, the counts are left at zero.
layout(std430, binding = SHOAL_COUNTS) restrict buffer ShoalCounts { uvec4 counts[]; };
layout(std430, binding = SHOAL_STARTS) restrict writeonly buffer ShoalStarts { uvec4 starts[]; };
layout(std430, binding = SHOAL_TILES) coherent buffer ShoalTiles { uvec2 tiles[]; };

const uint QUADS = SHOAL_TILE / SHOAL_GROUP / 4;

// A tally is a number of particles, and the bits of a float: the ordered pairs of them that share a cell.
shared bool finishes;

uvec2 plus(uvec2 a, uvec2 b) { return uvec2(a.x + b.x, floatBitsToUint(uintBitsToFloat(a.y) + uintBitsToFloat(b.y))); }

// scan_group gives the particles of the lanes before this one, and the tally of all lanes.
#if SHOAL_SUBGROUPS
shared uvec2 parts[32];

uvec2 sum_subgroup(uvec2 own) { return uvec2(subgroupAdd(own.x), floatBitsToUint(subgroupAdd(uintBitsToFloat(own.y)))); }

uint scan_group(uvec2 own, out uvec2 total) {
    uint lane = gl_SubgroupInvocationID, before = subgroupExclusiveAdd(own.x);
    uvec2 part = sum_subgroup(own);
    if (lane == 0u) parts[gl_SubgroupID] = part;
    barrier();
    part = lane < gl_NumSubgroups ? parts[lane] : uvec2(0);
    total = sum_subgroup(part);
    return before + subgroupAdd(lane < gl_SubgroupID ? part.x : 0u);
}
#else
const uint SIDE = 16u;
// The spare column keeps the lanes that scan the rows out of one another's memory banks.
shared uvec2 lanes[SIDE][SIDE + 1u], rows[SIDE];

uint scan_group(uvec2 own, out uvec2 total) {
    uint lane = gl_LocalInvocationID.x, before = 0u;
    lanes[lane / SIDE][lane % SIDE] = own;
    barrier();
    if (lane < SIDE) {
        uvec2 row = uvec2(0);
        for (uint i = 0u; i < SIDE; i++) {
            uvec2 tally = lanes[lane][i];
            lanes[lane][i].x = row.x;
            row = plus(row, tally);
        }
        rows[lane] = row;
    }
    barrier();
    total = uvec2(0);
    for (uint i = 0u; i < SIDE; i++) {
        if (i == lane / SIDE) before = total.x;
        total = plus(total, rows[i]);
    }
    return before + lanes[lane / SIDE][lane % SIDE].x;
}
#endif

void scan_tiles(uint tile_count) {
    uint share = (tile_count + SHOAL_GROUP - 1u) / SHOAL_GROUP;
    uint first = gl_LocalInvocationID.x * share, end = min(first + share, tile_count);
    uvec2 own = uvec2(0), total;
    for (uint t = first; t < end; t++) own = plus(own, tiles[t]);
    uint at = scan_group(own, total);
    for (uint t = first; t < end; t++) {
        uint particles = tiles[t].x;
        tiles[t].x = at;
        at += particles;
    }
    if (gl_LocalInvocationID.x != 0u) return;
    tiles[tile_count].x = total.x;
    shoal_control.tiles_done = 0u;
    float count = float(total.x), pairs = min(uintBitsToFloat(shoal_args.y) * uintBitsToFloat(total.y), count * (count - 1.0));
    shoal_control.pairs = pairs;
    if (pairs > uintBitsToFloat(shoal_args.x)) shoal_halt(SHOAL_TOO_MANY_PAIRS);
}

void main() {
    if (shoal_halted()) return;
    uvec4 mine[QUADS];
    uvec2 own = uvec2(0), total;
    for (uint q = 0u; q < QUADS; q++) {
        mine[q] = counts[shoal_thread * QUADS + q];
        uint cell = mine[q].x + mine[q].y + mine[q].z + mine[q].w;
        own = plus(own, uvec2(cell, floatBitsToUint(float(cell) * (float(cell) - 1.0))));
    }
    uint at = scan_group(own, total);
    uint tile_count = shoal_threads / SHOAL_GROUP;
    if (gl_LocalInvocationID.x == 0u) {
        tiles[shoal_thread / SHOAL_GROUP] = total;
        memoryBarrierBuffer();
        finishes = atomicAdd(shoal_control.tiles_done, 1u) == tile_count - 1u;
        memoryBarrierBuffer();
    }
    for (uint q = 0u; q < QUADS; q++) {
        uvec4 c = mine[q];
        starts[shoal_thread * QUADS + q] = at + uvec4(0u, c.x, c.x + c.y, c.x + c.y + c.z);
        if (shoal_args.z != 0u && c != uvec4(0)) counts[shoal_thread * QUADS + q] = uvec4(0);
        at += c.x + c.y + c.z + c.w;
    }
    barrier();
    if (finishes) scan_tiles(tile_count);
}
