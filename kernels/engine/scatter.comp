// Replaces shoal_args.y words of each particle, from word shoal_args.x on, with a list of shoal_args.z rows in order of rank.
SHOAL_BUFFER(SHOAL_SCRATCH, restrict readonly, uint, shoal_list)

void main() {
    if (shoal_thread >= shoal_threads) return;
    ShoalWords w = shoal_load(shoal_thread);
    uint rank = shoal_rank(shoal_thread, w);
    if (rank >= shoal_args.z) return;
    for (uint word = 0u; word < SHOAL_WORDS; word++)
        if (word - shoal_args.x < shoal_args.y) w.at[word] = SHOAL_AT(uint, shoal_list, rank * shoal_args.y + word - shoal_args.x);
    shoal_store(shoal_thread, w);
}
