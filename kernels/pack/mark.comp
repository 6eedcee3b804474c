// Counts 1 for each row of a population whose id is picked.
layout(std430, binding = PACK_COUNTS) restrict writeonly buffer PackCounts { uint counts[]; };

void main() {
    if (pack_thread >= pack_threads) return;
    uint id = shoal_field_id(pack_thread);
    if (id % pack_run == pack_pick(id / pack_run, pack_run)) counts[shoal_row_of(pack_thread)] = 1u;
}
