// Sums over a particle's neighbours in the sorted state, in the order of row, then slot.
// It works in two phases. The first tests distances in the nine rows of cells around the particle, and notes the hits as
// bit masks. The second calls the model for each hit, so that lanes don't wait through its code for others' misses.
layout(std430, binding = SHOAL_CANDIDATES) restrict readonly buffer ShoalCandidates { vec4 shoal_candidates[]; };

// A note is a slot, and a mask whose bit b stands for that slot minus b.
#define SHOAL_NOTES 9u
shared uvec2 shoal_notes[SHOAL_NOTES * SHOAL_GROUP];

// The slots of one row that can be in reach. Past the end of the table, a row goes on in slots 0 to `wrapped`.
void shoal_row(ShoalPlace place, int row, out uint first, out uint end, out uint wrapped) {
    ivec2 side = ivec2(row % 3, row / 3) - 1;
    ivec2 gap = max(max(side * 1024 - place.within.yz, place.within.yz - (side + 1) * 1024), 0);
    int room = 1024 * 1024 - gap.x * gap.x - gap.y * gap.y;
    first = end = wrapped = 0u;
    if (room <= 0) return;
    int reach = int(sqrt(float(room))), low = (place.within.x - reach) >> 8, high = (place.within.x + reach) >> 8;
    uint cell = place.cell + uint(side.x) * shoal_run.stride_y + uint(side.y) * shoal_run.stride_z;
    uint bucket = (cell + uint(low)) & shoal_run.bucket_mask, past = bucket + uint(high - low + 1);
    first = shoal_start(bucket);
    end = shoal_start(min(past, shoal_run.bucket_mask + 1u));
    if (past > shoal_run.bucket_mask) wrapped = shoal_start(past & shoal_run.bucket_mask);
}

// Tests up to 32 slots from `at` on, and moves `at` past them.
uvec2 shoal_test(vec3 position, uint own_slot, inout uint at, uint end) {
    uint next = at & ~3u, stop = min(end, next + 32u), hits = 0u;
    for (uint i = next / 4u * 3u; next < stop; next += 4u, i += 3u) {
        vec4 x = shoal_candidates[i] - position.x;
        vec4 y = shoal_candidates[i + 1u] - position.y;
        vec4 z = shoal_candidates[i + 2u] - position.z;
        uvec4 inside = floatBitsToUint(fma(z, z, fma(y, y, fma(x, x, vec4(-shoal_run.radius2))))) >> 31;
        hits = (((hits * 2u + inside.x) * 2u + inside.y) * 2u + inside.z) * 2u + inside.w;
    }
    uint last = next - 1u;
    hits &= (~0u >> (31u - (last - at))) & (~0u << (next - stop));
    if (last - own_slot < 32u) hits &= ~(1u << (last - own_slot));
    at = stop;
    return uvec2(last, hits);
}

Sums shoal_sum_neighbours(uint slot, Particle p) {
    Sums total = shoal_no_sums();
    ShoalPlace place = shoal_locate(p.position);
    uint at = 0u, end = 0u, wrapped = 0u;
    int row = 0;
    bool more = true;
    while (more) {
        uint written = gl_LocalInvocationID.x, read = written;
        while (more && written < SHOAL_NOTES * SHOAL_GROUP) {
            if (at >= end) {
                if (wrapped == 0u) shoal_row(place, row++, at, end, wrapped);
                else at = 0u, end = wrapped, wrapped = 0u;
            }
            if (at < end) {
                uvec2 note = shoal_test(p.position, slot, at, end);
                if (note.y != 0u) shoal_notes[written] = note, written += SHOAL_GROUP;
            }
            more = row < 9 || at < end || wrapped != 0u;
        }
        uvec2 note = uvec2(0);
        while (note.y != 0u || read < written) {
            if (note.y == 0u) note = shoal_notes[read], read += SHOAL_GROUP;
            uint bit = uint(findMSB(note.y)), other = note.x - bit;
            note.y ^= 1u << bit;
            Sums pair = shoal_no_sums();
            shoal_interact(p, shoal_unpack(other, shoal_load(other)), pair);
            shoal_combine(total, pair);
        }
    }
    return total;
}
