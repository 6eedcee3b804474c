// Replaces shoal_args.y words of each particle, from word shoal_args.x on, with a list in id order.
layout(std430, binding = SHOAL_SCRATCH) restrict readonly buffer ShoalList { uint list[]; };

void main() {
    uint slot = shoal_thread;
    if (slot >= shoal_threads) return;
    uint id = shoal_id(slot, shoal_load(slot));
    for (uint c = 0u; c < shoal_args.y; c++) shoal_store_word(slot, shoal_args.x + c, list[id * shoal_args.y + c]);
}
