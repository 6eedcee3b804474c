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
    shoal_search(slot, p.position, shoal_run.radius2);
#endif
    return shoal_total;
}
