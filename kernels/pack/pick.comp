// Lists the slots of the first pack_args.x rows that mark.comp has counted. Their number goes after the last count.
layout(std430, binding = PACK_COUNTS) restrict buffer PackCounts { uint counts[]; };

void main() {
    uint row = pack_thread;
    if (row == 0u) counts[pack_threads] = min(shoal_start(pack_threads), pack_args.x);
    if (row < pack_threads && counts[row] != 0u && shoal_start(row) < pack_args.x)
        pack_picks[shoal_start(row)] = shoal_slot_of(row);
}
