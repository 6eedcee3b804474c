// Sets each point's bits in the zeroed payload. It lists the slots of the escapes in their new order, and with
// pack_args.x those of all points.
layout(std430, binding = PACK_RANKS) restrict readonly buffer PackRanks { uint ranks[]; };
layout(std430, binding = PACK_ORDER) restrict writeonly buffer PackOrder { uint order[]; };
layout(std430, binding = PACK_OUTPUT) restrict buffer PackPayload { uint payload[]; };

void main() {
    if (pack_thread >= pack_threads) return;
    uint slot = pack_slot(pack_thread), remainder, cell = pack_cell(slot, remainder);
    uint point = shoal_start(cell) + ranks[pack_thread];
    if (cell == pack_escape_cell || pack_args.x != 0u) order[point] = slot;
    if (cell == pack_escape_cell) return;
    atomicOr(payload[(cell + point) / 32u], 1u << (cell + point) % 32u);

    uint cell_words = (pack_escape_cell + shoal_start(pack_escape_cell) + 31u) / 32u;
    // The remainders of 32 points fill whole words, and counting from there can't overflow.
    uint width = 3u * pack_bits.w - pack_cell_bits, bit = point % 32u * width;
    uint word = cell_words + point / 32u * width + bit / 32u, shift = bit % 32u;
    atomicOr(payload[word], remainder << shift);
    if (shift + width > 32u) atomicOr(payload[word + 1u], remainder >> (32u - shift));
}
