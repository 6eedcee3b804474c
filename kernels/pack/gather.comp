// Lists pack_args.y words of field pack_args.x, for the points from pack_args.z on.
// If pack_args.w isn't 0, it takes a sample of that many points instead.
layout(std430, binding = PACK_OUTPUT) restrict writeonly buffer PackList { uint list[]; };

uint sampled(uint i, uint points) {
    uint run_length = points / pack_threads;
    return i * run_length + i * (points % pack_threads) / pack_threads + pack_pick(i, run_length);
}

void main() {
    if (pack_thread >= pack_threads) return;
    uint point = pack_args.w == 0u ? pack_args.z + pack_thread : sampled(pack_thread, pack_args.w);
    uvec4 words = pack_words(pack_args.x, pack_slot(point));
    for (uint c = 0u; c < 4u; c++)
        if (c < pack_args.y) list[pack_thread * pack_args.y + c] = words[c];
}
