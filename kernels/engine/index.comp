// Lists the slot of each rank, for slots.glsl.
layout(std430, binding = SHOAL_IDS) restrict writeonly buffer ShoalSlots { uint slots[]; };

void main() {
    if (!shoal_vacant()) slots[shoal_rank(shoal_thread, shoal_load(shoal_thread))] = shoal_thread;
}
