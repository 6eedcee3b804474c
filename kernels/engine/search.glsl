// Finds a particle's neighbours in the sorted state, in the order of row, then slot.
// It alternates two phases. The first tests distances in the nine rows of cells around the particle, and notes the hits
// as bit masks. The second calls the model for each hit, so that no lane sits through the model's code for a miss.
//
// With SHOAL_LANES of 2, adjacent lanes take five rows each for the same particle. With 4, they also halve each row.
void shoal_meet(uint other);

// A note is a slot, and a mask whose bit b stands for that slot minus b. NVIDIA's driver gives all the groups on a
// processor 48 KiB together, so more notes would leave room for too few of them.
#define SHOAL_NOTES (SHOAL_SOFTWARE != 0 ? 9 : SHOAL_LANES > 1 ? 5 : 4)
shared uvec2 shoal_notes[SHOAL_NOTES * SHOAL_GROUP];

// Lanes that decide together stay together. The result is the same without.
#ifdef GL_ARB_shader_group_vote
#define shoal_any anyInvocationARB
#else
#define shoal_any bool
#endif

// The first slot of a row that can be in reach, and the slot past the last. `from_middle` is the place in the cell: x in
// buckets from its start, y and z in cells from its middle. A row that runs over the end of the table counts on.
uvec2 shoal_row(uint cell, vec3 from_middle, ShoalRow row, uint count) {
    vec2 gap = clamp(abs(row.side - from_middle.yz) - 0.5, 0.0, 1.0);
    float room = fma(-gap.x, gap.x, fma(-gap.y, gap.y, 1.0));
    uvec2 slots = uvec2(0);
    if (room > 0.0) {
        float reach = sqrt(room);
        uint low = shoal_wrap(cell + row.offset + uint(int(floor(fma(reach, -4.0, from_middle.x)))));
        uint high = shoal_wrap(cell + row.offset + uint(int(ceil(fma(reach, 4.0, from_middle.x)))));
        slots = uvec2(shoal_start(low), shoal_start(high));
        if (high < low) slots.y += count;
    }
    return slots;
}

// Tests the slots from `first` to before `end`, which lie within eight blocks of four.
//
// The loop ends when a marker leaves the mask. NVIDIA's compiler unrolls a loop that it can count, and lanes of unequal
// length then run the unrolled body and each of its remainders in turn.
uvec2 shoal_test(vec3 position, float radius2, uint first, uint end) {
    uint block = first >> 2, hits = 0x80000000u >> (((end - 1u) | 3u) - (first & ~3u));
    // Not do-while: llvmpipe 22 spoils a value from memory that leaves such a loop, in lanes that leave it early.
    bool more = true;
    while (more) {
        more = hits < 0x10000000u;
        ShoalCandidates four = SHOAL_AT(ShoalCandidates, shoal_candidates, block);
        vec4 x = four.x - position.x, y = four.y - position.y, z = four.z - position.z;
        uvec4 signs = floatBitsToUint(fma(z, z, fma(y, y, fma(x, x, vec4(-radius2)))));
        hits = hits << 1 | signs.x >> 31;
        hits = hits << 1 | signs.y >> 31;
        hits = hits << 1 | signs.z >> 31;
        hits = hits << 1 | signs.w >> 31;
        block++;
    }
    return uvec2(end - 1u, hits >> (-end & 3u) & ~0u >> ((first - end) & 31u));
}

void shoal_meet_noted(uint notes_end) {
    uint read = gl_LocalInvocationID.x;
    if (read == notes_end) return;
    uvec2 note = shoal_notes[read];
    read += SHOAL_GROUP;
    while (note.y != 0u) {
        uint bit = uint(findMSB(note.y)), other = note.x - bit;
        note.y ^= 1u << bit;
        if (note.y == 0u && read < notes_end) note = shoal_notes[read], read += SHOAL_GROUP;
        shoal_meet(other);
    }
}

// The radius may be up to the one that the cells were made for.
void shoal_search(uint slot, vec3 position, float radius2) {
    const uint FULL = SHOAL_NOTES * SHOAL_GROUP, ROWS = SHOAL_LANES > 1 ? 5u : 9u;
    ShoalPlace place = shoal_locate(position);
    vec3 from_middle = vec3(place.within) * vec3(1.0 / 256.0, vec2(1.0 / 1024.0)) - vec3(0.0, 0.5, 0.5);
    uint lane = gl_LocalInvocationID.x % SHOAL_LANES, row = 0u, count = shoal_living, past = shoal_first_slot + count;
    uvec2 slots = uvec2(0);
    bool in_row = false;
    while (in_row || row < ROWS) {
        uint written = gl_LocalInvocationID.x;
        bool more = true;
        while (more) {
            if (!in_row) {
                slots = shoal_row(place.cell, from_middle, shoal_run.rows[row++ + (lane & 1u) * ROWS], count);
                uint middle = (slots.x + slots.y) / 2u;
                if (SHOAL_LANES == 4) slots = lane < 2u ? uvec2(slots.x, middle) : uvec2(middle, slots.y);
            }
            in_row = false;
            while (slots.x < slots.y && written < FULL) {
                if (slots.x >= past) slots -= count;
                uint end = min(min(slots.y, past), (slots.x & ~3u) + 32u);
                uvec2 note = shoal_test(position, radius2, slots.x, end);
                slots.x = end;
                if (note.x - slot < 32u) note.y &= ~(1u << (note.x - slot));
                if (note.y != 0u) shoal_notes[written] = note, written += SHOAL_GROUP;
            }
            more = !shoal_any(written >= FULL) && row < ROWS;
        }
        shoal_meet_noted(written);
        in_row = shoal_any(slots.x < slots.y);
    }
}
