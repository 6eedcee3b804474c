// A pass over the particles. With interact: that of record shoal_args.x, from the sorted state.
// Without: those from that record to before shoal_args.y, with the particle kept in registers between them.
// With lists, shoal_args.w is their age, or 0 if there are none to watch. Without, it says that the host counts on
// the state to stay sorted.

// Generated.
void shoal_update(inout Particle p, Sums s);

#if SHOAL_POPULATION
layout(std430, binding = SHOAL_DEATHS) restrict writeonly buffer ShoalDeaths { uint shoal_deaths[]; };
bool shoal_dies = false;
void die() { shoal_dies = true; }
#endif

void main() {
    if (shoal_thread / SHOAL_LANES >= shoal_living || shoal_halted()) return;
    uint slot = shoal_first_slot + shoal_thread / SHOAL_LANES;
#if SHOAL_INTERACTS && SHOAL_LIST_LENGTH
    if (shoal_leaves_out(slot)) return;
#endif
    ShoalWords words = shoal_load(slot);
    Particle p = shoal_unpack(slot, words);
    uint id = p.id, rank = shoal_rank(slot, words);
#if SHOAL_INTERACTS
    shoal_enter_record(shoal_args.x, id, 0u);
    Sums sums = shoal_sum_neighbours(slot, p);
    if (shoal_thread % SHOAL_LANES != 0u) return;
    // Loading it again leaves the search more registers.
    if (SHOAL_LIST_LENGTH == 0) words = shoal_load(slot + shoal_run.two - 2u);
    p = shoal_unpack(slot, words);
    id = p.id, rank = shoal_rank(slot, words);
    shoal_update(p, sums);
    shoal_identify(p, id);
    shoal_check_finite(p);
#else
    float sum = 0.0;
    for (uint record = shoal_args.x; record < shoal_args.y; record++) {
        shoal_enter_record(record, id, 0u);
        shoal_update(p, shoal_no_sums());
        shoal_identify(p, id);
        sum += shoal_add_floats(p);
    }
    if (!shoal_is_finite(vec4(sum))) {
        // One step can be checked exactly. The host repeats several in smaller parts, until it finds which one it was.
        if (shoal_args.y - shoal_args.x == 1u) shoal_check_fields(p);
        else shoal_halt(SHOAL_NOT_FINITE);
    }
#endif
#if SHOAL_PRECEDES_SORT
    if (SHOAL_MAY_STAY == 0 || shoal_args.w == 0u) shoal_bin(slot, shoal_pack(p, rank));
    else if (floatBitsToUint(p.position) != floatBitsToUint(shoal_position(words))) shoal_halt(SHOAL_MOVED);
#endif
    shoal_store(slot, shoal_pack(p, rank));
#if SHOAL_LIST_LENGTH
    if (shoal_args.w != 0u) shoal_watch_drift(slot, p.position, shoal_args.w);
#endif
#if SHOAL_POPULATION
    if (shoal_dies) shoal_deaths[rank] = 1u;
#endif
    shoal_check_loops();
}
