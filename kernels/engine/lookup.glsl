Particle load_particle(uint index) {
    Particle p = shoal_new_particle(0u);
    if (index < shoal_living) p = shoal_unpack(shoal_slot_of(index), shoal_load(shoal_slot_of(index)));
    return p;
}
