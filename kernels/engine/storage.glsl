// A particle is SHOAL_WORDS words. A state holds them in planes: SHOAL_QUADS planes of four words a particle, then
// one of two and one of one as needed, so that nothing is padded and each load is as wide as it can be.
#define SHOAL_QUADS (SHOAL_WORDS / 4)
#define SHOAL_PAIR_WORD (4 * SHOAL_QUADS)
#define SHOAL_HAS_PAIR ((SHOAL_WORDS & 2) != 0)
#define SHOAL_HAS_SINGLE ((SHOAL_WORDS & 1) != 0)

SHOAL_BUFFER(SHOAL_SOURCE, readonly, uvec4, shoal_source4)
SHOAL_BUFFER(SHOAL_SOURCE + 1, readonly, uvec2, shoal_source2)
SHOAL_BUFFER(SHOAL_SOURCE + 2, readonly, uint, shoal_source1)
SHOAL_BUFFER(SHOAL_TARGET, writeonly, uvec4, shoal_target4)
SHOAL_BUFFER(SHOAL_TARGET + 1, writeonly, uvec2, shoal_target2)
SHOAL_BUFFER(SHOAL_TARGET + 2, writeonly, uint, shoal_target1)

struct ShoalWords {
    uint at[SHOAL_WORDS];
};

ShoalWords shoal_load(uint slot) {
#if SHOAL_BY_ADDRESS && SHOAL_OUTSIDE
    slot = min(slot, shoal_run.capacity - 1u);
#endif
    ShoalWords w;
#if SHOAL_QUADS
    for (int q = 0; q < SHOAL_QUADS; q++) {
        uvec4 quad = SHOAL_AT(uvec4, shoal_source4, uint(q) * shoal_run.capacity + slot);
        w.at[4 * q] = quad.x, w.at[4 * q + 1] = quad.y, w.at[4 * q + 2] = quad.z, w.at[4 * q + 3] = quad.w;
    }
#endif
#if SHOAL_HAS_PAIR
    uvec2 pair = SHOAL_AT(uvec2, shoal_source2, slot);
    w.at[SHOAL_PAIR_WORD] = pair.x, w.at[SHOAL_PAIR_WORD + 1] = pair.y;
#endif
#if SHOAL_HAS_SINGLE
    w.at[SHOAL_WORDS - 1] = SHOAL_AT(uint, shoal_source1, slot);
#endif
    return w;
}

void shoal_store(uint slot, ShoalWords w) {
#if SHOAL_QUADS
    for (int q = 0; q < SHOAL_QUADS; q++)
        SHOAL_AT(uvec4, shoal_target4, uint(q) * shoal_run.capacity + slot) =
            uvec4(w.at[4 * q], w.at[4 * q + 1], w.at[4 * q + 2], w.at[4 * q + 3]);
#endif
#if SHOAL_HAS_PAIR
    SHOAL_AT(uvec2, shoal_target2, slot) = uvec2(w.at[SHOAL_PAIR_WORD], w.at[SHOAL_PAIR_WORD + 1]);
#endif
#if SHOAL_HAS_SINGLE
    SHOAL_AT(uint, shoal_target1, slot) = w.at[SHOAL_WORDS - 1];
#endif
}

vec3 shoal_position(ShoalWords w) { return uintBitsToFloat(uvec3(w.at[0], w.at[1], w.at[2])); }

// The living fill the first slots.
#if SHOAL_POPULATION
#define shoal_living shoal_control.population[shoal_call[0].w].x
#else
#define shoal_living shoal_run.count
#endif

#if !SHOAL_FRAGMENT
// For passes with a thread for each slot. The members of a troupe lie one behind the other.
#define shoal_first_slot (shoal_member * shoal_run.count)
#define shoal_slot (shoal_first_slot + shoal_thread)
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
