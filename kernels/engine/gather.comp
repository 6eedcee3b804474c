// Lists shoal_args.y words of each particle, from word shoal_args.x on, in id order.
// Of each run of shoal_args.z ids it takes one.
layout(std430, binding = SHOAL_SCRATCH) restrict writeonly buffer ShoalList { uint list[]; };

void main() {
    if (shoal_thread >= shoal_threads) return;
    uint id = shoal_id(shoal_thread, shoal_load(shoal_thread)), run = shoal_args.z, row = id / run;
    if (id != row * run + shoal_hash(row) % min(run, shoal_run.count - row * run)) return;
    for (uint c = 0u; c < shoal_args.y; c++)
        list[row * shoal_args.y + c] = shoal_load_word(shoal_thread, shoal_args.x + c);
}
