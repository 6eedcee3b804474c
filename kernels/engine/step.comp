// With neighbours: the step of record shoal_args.x, from the sorted state, binning the result for the next one.
// Without: the steps from that record to before shoal_args.y, with the particle kept in registers between them.
void main() {
    if (shoal_idle()) return;
    uint slot = shoal_thread;
    Particle p = shoal_unpack(slot, shoal_load(slot));
    uint id = p.id;
#if SHOAL_NEIGHBOURS
    shoal_enter_record(shoal_args.x, id, 0u);
    Sums sums = shoal_sum_neighbours(slot, p);
    shoal_update(p, sums);
    p.id = id;
    shoal_check_finite(p);
    shoal_bin(slot, shoal_pack(p));
#else
    float sum = 0.0;
    for (uint record = shoal_args.x; record < shoal_args.y; record++) {
        shoal_enter_record(record, id, 0u);
        shoal_update(p, shoal_no_sums());
        p.id = id;
        sum += shoal_add_floats(p);
    }
    if (!shoal_is_finite(vec4(sum))) {
        // One step can be checked exactly. The host repeats several in smaller parts, until it finds which one it was.
        if (shoal_args.y - shoal_args.x == 1u) shoal_check_fields(p);
        else shoal_halt(SHOAL_NOT_FINITE);
    }
#endif
    shoal_store(slot, shoal_pack(p));
    shoal_check_loops();
}
