// Lists shoal_args.y words of each particle, from word shoal_args.x on, in order of rank.
// Word ~0 is the rank. Of each run of shoal_args.z particles, or strands, it takes one.
layout(std430, binding = SHOAL_SCRATCH) restrict writeonly buffer ShoalList { uint list[]; };

const uint UNIT = max(SHOAL_STRAND_LENGTH, 1);

void main() {
    if (shoal_thread >= shoal_threads) return;
    uint rank = shoal_rank(shoal_thread, shoal_load(shoal_thread)), unit = rank / UNIT, run = shoal_args.z, row = unit / run;
    if (unit != row * run + shoal_hash(row) % min(run, shoal_threads / UNIT - row * run)) return;
    row = row * UNIT + rank % UNIT;
    for (uint c = 0u; c < shoal_args.y; c++)
        list[row * shoal_args.y + c] = shoal_args.x == ~0u ? rank : shoal_load_word(shoal_thread, shoal_args.x + c);
}
