// A model's own compute pass, for record shoal_args.x. What it writes into starts as a copy.

// Generated.
void shoal_compute(uint thread);

#if SHOAL_WRITES_PARTICLES
void store_particle(uint index, Particle p) {
    if (index >= shoal_living) return;
    uint slot = shoal_slot_of(index);
    shoal_identify(p, shoal_unpack(slot, shoal_load(slot)).id);
    shoal_store(slot, shoal_pack(p, index));
    shoal_check_finite(p);
}
#endif

#if SHOAL_TARGETS
void store_pixel(ivec3 pixel, vec4 value) {
    uint index;
    if (!shoal_locate_pixel(pixel, imageSize(shoal_targets[0]), index)) return;
    imageStore(shoal_targets[0], SHOAL_PIXEL(pixel), value);
    shoal_check_targets(index, vec4[1](value));
}

void store_pixel(ivec2 pixel, vec4 value) { store_pixel(ivec3(pixel, 0), value); }
#endif

void main() {
    if (shoal_idle()) return;
    shoal_enter_record(shoal_args.x, shoal_thread, 0u);
    shoal_compute(shoal_thread);
    shoal_check_loops();
}
