// Sums over a particle's neighbours, in the order in which search.glsl or lists.glsl finds them.

// Generated.
void shoal_interact(Particle p, Particle q, inout Sums s);

Particle shoal_self;
Sums shoal_total;

void shoal_meet(uint other) {
    Sums pair = shoal_no_sums();
    shoal_interact(shoal_self, shoal_unpack(other, shoal_load(other)), pair);
    shoal_combine(shoal_total, pair);
}

Sums shoal_sum_neighbours(uint slot, Particle p) {
    shoal_self = p;
    shoal_total = shoal_no_sums();
#if SHOAL_FROM_LISTS
    shoal_read_list(slot, p.position);
#else
    shoal_search(slot, p.position, shoal_own.radius2);
#endif
#if SHOAL_LANES > 1
    for (uint apart = 1u; apart < SHOAL_LANES; apart *= 2u) shoal_combine(shoal_total, shoal_sums_of_lane(shoal_total, apart));
#endif
    return shoal_total;
}
