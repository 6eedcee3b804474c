// Generated.
void shoal_init(inout Particle p);

void shoal_create(uint record, uint rank, uint id) {
    shoal_enter_record(record, id, 1u);
    Particle p = shoal_new_particle(id);
    shoal_init(p);
    shoal_identify(p, id);
    shoal_store(shoal_home(rank), shoal_pack(p, rank));
    shoal_check_finite(p);
}
