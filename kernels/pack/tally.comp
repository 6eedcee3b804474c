// Counts the points of each cell, and gives each a rank in its cell.
// Points that crowd one cell would queue for its counter, so those of a group first count themselves in a table.
layout(std430, binding = PACK_COUNTS) restrict buffer PackCounts { uint counts[]; };
layout(std430, binding = PACK_RANKS) restrict writeonly buffer PackRanks { uint ranks[]; };

shared uint cells[PACK_GROUP], tallies[PACK_GROUP], firsts[PACK_GROUP];

void main() {
    bool has_point = pack_thread < pack_threads;
    uint remainder, cell = has_point ? pack_cell(pack_slot(pack_thread), remainder) : 0u;
    uint entry = shoal_hash(cell) % PACK_GROUP;
    tallies[gl_LocalInvocationID.x] = 0u;
    // Of the cells that share an entry, any one gets it. The points of the others count alone.
    if (has_point) atomicExchange(cells[entry], cell);
    barrier();
    bool in_table = has_point && cells[entry] == cell;
    uint rank = 0u;
    if (in_table) rank = atomicAdd(tallies[entry], 1u);
    barrier();
    uint first = 0u;
    if (has_point && rank == 0u) first = atomicAdd(counts[cell], in_table ? tallies[entry] : 1u);
    if (in_table && rank == 0u) firsts[entry] = first;
    barrier();
    if (has_point) ranks[pack_thread] = in_table ? firsts[entry] + rank : first;
}
