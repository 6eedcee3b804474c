// Finds a particle by its rank. With neighbours, index.comp must have run.
#if SHOAL_NEIGHBOURS
layout(std430, binding = SHOAL_IDS) restrict readonly buffer ShoalSlots { uint shoal_slots[]; };
uint shoal_slot_of(uint rank) { return shoal_slots[rank]; }
#else
uint shoal_slot_of(uint rank) { return shoal_home(rank); }
#endif
