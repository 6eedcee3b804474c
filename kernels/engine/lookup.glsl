// Reaching particles by rank.
#if SHOAL_NEIGHBOURS
layout(std430, binding = SHOAL_IDS) restrict readonly buffer ShoalSlots { uint shoal_slots[]; };
uint shoal_slot(uint rank) { return shoal_slots[rank]; }
#else
uint shoal_slot(uint rank) { return shoal_home(rank); }
#endif

Particle load_particle(uint index) {
    Particle p = shoal_new_particle(0u);
    if (index < shoal_living) p = shoal_unpack(shoal_slot(index), shoal_load(shoal_slot(index)));
    return p;
}
