// A particle is SHOAL_WORDS words. A state holds them in planes: SHOAL_QUADS planes of four words a particle, then
// one of two and one of one as needed, so that nothing is padded and each load is as wide as it can be.
#define SHOAL_QUADS (SHOAL_WORDS / 4)
#define SHOAL_PAIR_WORD (4 * SHOAL_QUADS)
#define SHOAL_HAS_PAIR ((SHOAL_WORDS & 2) != 0)
#define SHOAL_HAS_SINGLE ((SHOAL_WORDS & 1) != 0)

layout(std430, binding = SHOAL_SOURCE) readonly buffer ShoalSource4 { uvec4 shoal_source4[]; };
layout(std430, binding = SHOAL_SOURCE + 1) readonly buffer ShoalSource2 { uvec2 shoal_source2[]; };
layout(std430, binding = SHOAL_SOURCE + 2) readonly buffer ShoalSource1 { uint shoal_source1[]; };
layout(std430, binding = SHOAL_TARGET) writeonly buffer ShoalTarget4 { uvec4 shoal_target4[]; };
layout(std430, binding = SHOAL_TARGET + 1) writeonly buffer ShoalTarget2 { uvec2 shoal_target2[]; };
layout(std430, binding = SHOAL_TARGET + 2) writeonly buffer ShoalTarget1 { uint shoal_target1[]; };

struct ShoalWords {
    uint at[SHOAL_WORDS];
};

ShoalWords shoal_load(uint slot) {
    ShoalWords w;
#if SHOAL_QUADS
    for (int q = 0; q < SHOAL_QUADS; q++) {
        uvec4 quad = shoal_source4[uint(q) * shoal_run.capacity + slot];
        w.at[4 * q] = quad.x, w.at[4 * q + 1] = quad.y, w.at[4 * q + 2] = quad.z, w.at[4 * q + 3] = quad.w;
    }
#endif
#if SHOAL_HAS_PAIR
    uvec2 pair = shoal_source2[slot];
    w.at[SHOAL_PAIR_WORD] = pair.x, w.at[SHOAL_PAIR_WORD + 1] = pair.y;
#endif
#if SHOAL_HAS_SINGLE
    w.at[SHOAL_WORDS - 1] = shoal_source1[slot];
#endif
    return w;
}

void shoal_store(uint slot, ShoalWords w) {
#if SHOAL_QUADS
    for (int q = 0; q < SHOAL_QUADS; q++)
        shoal_target4[uint(q) * shoal_run.capacity + slot] =
            uvec4(w.at[4 * q], w.at[4 * q + 1], w.at[4 * q + 2], w.at[4 * q + 3]);
#endif
#if SHOAL_HAS_PAIR
    shoal_target2[slot] = uvec2(w.at[SHOAL_PAIR_WORD], w.at[SHOAL_PAIR_WORD + 1]);
#endif
#if SHOAL_HAS_SINGLE
    shoal_target1[slot] = w.at[SHOAL_WORDS - 1];
#endif
}

uint shoal_load_word(uint slot, uint word) {
    if (word < SHOAL_PAIR_WORD) return shoal_source4[word / 4u * shoal_run.capacity + slot][word & 3u];
    return SHOAL_HAS_PAIR && word < SHOAL_PAIR_WORD + 2 ? shoal_source2[slot][word & 1u] : shoal_source1[slot];
}

void shoal_store_word(uint slot, uint word, uint value) {
    if (word < SHOAL_PAIR_WORD) shoal_target4[word / 4u * shoal_run.capacity + slot][word & 3u] = value;
    else if (SHOAL_HAS_PAIR && word < SHOAL_PAIR_WORD + 2) shoal_target2[slot][word & 1u] = value;
    else shoal_target1[slot] = value;
}

vec3 shoal_position(ShoalWords w) { return uintBitsToFloat(uvec3(w.at[0], w.at[1], w.at[2])); }

// The living fill the first slots.
#if SHOAL_POPULATION
#define shoal_living shoal_control.population[shoal_call[0].w].x
#else
#define shoal_living shoal_run.count
#endif

#if !SHOAL_FRAGMENT
// For passes with a thread for each slot.
bool shoal_vacant() { return shoal_thread >= shoal_living || shoal_halted(); }
#endif

// A particle's rank is its row in a download: its id, unless particles die. Only the neighbour search moves particles
// from their home slots. Those of strands list all roots first, so that threads on adjacent strands load together.
#if SHOAL_STRAND_LENGTH && !SHOAL_NEIGHBOURS
uint shoal_home(uint rank) { return rank % SHOAL_STRAND_LENGTH * shoal_run.strands + rank / SHOAL_STRAND_LENGTH; }
uint shoal_rank_at_home(uint slot) { return slot % shoal_run.strands * SHOAL_STRAND_LENGTH + slot / shoal_run.strands; }
#else
uint shoal_home(uint rank) { return rank; }
uint shoal_rank_at_home(uint slot) { return slot; }
#endif

uint shoal_rank(uint slot, ShoalWords w) { return SHOAL_NEIGHBOURS != 0 ? w.at[SHOAL_WORDS - 1] : shoal_rank_at_home(slot); }
