// Finds a particle's neighbours in the sorted state, in the order of row, then slot.
// It alternates two phases. The first tests distances in the nine rows of cells around the particle, and notes the hits
// as bit masks. The second calls the model for each hit, so that no lane sits through the model's code for a miss.
//
// The loops count by shifting a bit out. NVIDIA's compiler unrolls a loop that it can count, and lanes of unequal
// length then run the unrolled body and each of its remainders in turn.
void shoal_meet(uint other);

// A note is a slot, and a mask whose bit b stands for that slot minus b. Five take the rows in two rounds. On an H100,
// more leave room for too few groups, and with 4 KiB a group or less the driver sets aside too little shared memory.
#define SHOAL_NOTES 5
shared uvec2 shoal_notes[SHOAL_NOTES * SHOAL_GROUP];

// Each row's side along y and z, in two signed bits each, from the low end: four edges, four corners, the middle.
// Opposite rows mostly share a round, so lanes get about as many hits in it wherever they lie in their cells.
#define SHOAL_ROWS 0x57dfc431u

// Lanes that decide together stay together. The result is the same without.
#ifdef GL_ARB_shader_group_vote
#define shoal_any anyInvocationARB
#else
#define shoal_any bool
#endif

// The first slot of a row that can be in reach, and the slot past the last. `within` is in quarters of a cell.
// A row that runs over the end of the table counts on from the number of particles.
uvec2 shoal_row(uint cell, vec3 within, uint rows, uint count) {
    ivec2 side = ivec2(bitfieldExtract(int(rows), 0, 2), bitfieldExtract(int(rows), 2, 2));
    vec2 gap = max(abs(4.0 * vec2(side) + (2.0 - within.yz)) - 2.0, 0.0);
    float room = 16.0 - dot(gap, gap), reach = sqrt(max(room, 0.0));
    cell += uint(side.x) * shoal_run.stride_y + uint(side.y) * shoal_run.stride_z;
    uint low = (cell + uint(int(floor(within.x - reach)))) & shoal_run.bucket_mask;
    uint high = (cell + 1u + uint(int(floor(within.x + reach)))) & shoal_run.bucket_mask;
    uvec2 slots = uvec2(shoal_start(low), shoal_start(high));
    if (high < low) slots.y += count;
    if (room <= 0.0) slots.y = slots.x;
    return slots;
}

// Tests the slots from `first` to before `end`, which lie within eight blocks of four.
uvec2 shoal_test(vec3 position, float radius2, uint first, uint end) {
    uint last = (end - 1u) | 3u, left = 1u << (last - (first & ~3u)), at = (first >> 2) * 3u, hits = 0u;
    // Not do-while: llvmpipe 22 spoils a value from memory that leaves such a loop, in lanes that leave it early.
    while (left != 0u) {
        vec4 x = shoal_candidates[at] - position.x;
        vec4 y = shoal_candidates[at + 1u] - position.y;
        vec4 z = shoal_candidates[at + 2u] - position.z;
        uvec4 signs = floatBitsToUint(fma(z, z, fma(y, y, fma(x, x, vec4(-radius2)))));
        hits = hits << 1 | signs.x >> 31;
        hits = hits << 1 | signs.y >> 31;
        hits = hits << 1 | signs.z >> 31;
        hits = hits << 1 | signs.w >> 31;
        at += 3u;
        left >>= 4;
    }
    return uvec2(last, hits & (~0u >> (31u - (last - first))) & (~0u << (last + 1u - end)));
}

void shoal_meet_noted(uint notes_end) {
    uint read = gl_LocalInvocationID.x;
    uvec2 note = uvec2(0);
    while (note.y != 0u || read < notes_end) {
        if (note.y == 0u) note = shoal_notes[read], read += SHOAL_GROUP;
        uint bit = uint(findMSB(note.y)), other = note.x - bit;
        note.y ^= 1u << bit;
        shoal_meet(other);
    }
}

// The radius may be up to the one that the cells were made for.
void shoal_search(uint slot, vec3 position, float radius2) {
    ShoalPlace place = shoal_locate(position);
    vec3 within = vec3(place.within) * (1.0 / 256.0);
    uint rows = SHOAL_ROWS, rows_left = 1u << 8, count = shoal_living;
    uvec2 slots = uvec2(0);
    bool in_row = false;
    do {
        uint written = gl_LocalInvocationID.x, notes_left = 1u << (SHOAL_NOTES - 1);
        do {
            if (!in_row) slots = shoal_row(place.cell, within, rows, count), rows >>= 4, rows_left >>= 1;
            if (slots.x >= count) slots -= count;
            if (slots.x < slots.y) {
                uint end = min(min(slots.y, count), (slots.x & ~3u) + 32u);
                uvec2 note = shoal_test(position, radius2, slots.x, end);
                slots.x = end;
                if (note.x - slot < 32u) note.y &= ~(1u << (note.x - slot));
                if (note.y != 0u) shoal_notes[written] = note, written += SHOAL_GROUP;
            }
            in_row = shoal_any(slots.x < slots.y);
            notes_left >>= 1;
        } while (notes_left != 0u && (in_row || rows_left != 0u));
        shoal_meet_noted(written);
    } while (shoal_any(in_row || rows_left != 0u));
}
