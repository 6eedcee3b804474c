// Lists shoal_args.y words of each particle, from word shoal_args.x on, in order of rank.
SHOAL_BUFFER(SHOAL_SCRATCH, restrict writeonly, uint, shoal_list)

void main() {
    if (shoal_thread >= shoal_threads) return;
    ShoalWords w = shoal_load(shoal_thread);
    uint first = shoal_rank(shoal_thread, w) * shoal_args.y;
    for (uint word = 0u; word < SHOAL_WORDS; word++)
        if (word - shoal_args.x < shoal_args.y) SHOAL_AT(uint, shoal_list, first + word - shoal_args.x) = w.at[word];
}
