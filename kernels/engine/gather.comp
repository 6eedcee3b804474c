// Lists shoal_args.y words of each particle, from word shoal_args.x on, in order of rank.
layout(std430, binding = SHOAL_SCRATCH) restrict writeonly buffer ShoalList { uint list[]; };

void main() {
    if (shoal_thread >= shoal_threads) return;
    uint rank = shoal_rank(shoal_thread, shoal_load(shoal_thread));
    for (uint c = 0u; c < shoal_args.y; c++) list[rank * shoal_args.y + c] = shoal_load_word(shoal_thread, shoal_args.x + c);
}
