// Writes the model's starting state.
void main() {
    if (shoal_idle()) return;
    shoal_enter_record(0u, shoal_thread, 1u);
    Particle p = shoal_new_particle(shoal_thread);
    shoal_init(p);
    p.id = shoal_thread;
    shoal_store(shoal_thread, shoal_pack(p));
    shoal_check_finite(p);
    shoal_check_loops();
}
