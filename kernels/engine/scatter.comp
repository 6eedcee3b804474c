// Replaces shoal_args.y words of each particle, from word shoal_args.x on, with a list of shoal_args.z rows in order of rank.
layout(std430, binding = SHOAL_SCRATCH) restrict readonly buffer ShoalList { uint list[]; };

void main() {
    uint slot = shoal_thread;
    if (slot >= shoal_threads) return;
    uint rank = shoal_rank(slot, shoal_load(slot));
    if (rank >= shoal_args.z) return;
    for (uint c = 0u; c < shoal_args.y; c++) shoal_store_word(slot, shoal_args.x + c, list[rank * shoal_args.y + c]);
}
