#include "formats/packed.h"

#include <sys/param.h>

enum { MAX_CELL_BITS = 28, MAX_REMAINDER_BITS = 32 };

packed_layout packed_plan(size_t count, uint32_t bits) {
    uint32_t all = 3 * bits, cell_bits = all - MIN(all, MAX_REMAINDER_BITS);
    /* Twice the cells cost a bit for each new cell, and save one for each point. */
    while ((1UL << cell_bits) < count && cell_bits < MIN(all - 1, MAX_CELL_BITS)) cell_bits++;
    return (packed_layout){.bits = bits,
                           .cell_bits = {(cell_bits + 2) / 3, (cell_bits + 1) / 3, cell_bits / 3},
                           .cells = 1U << cell_bits,
                           .remainder_bits = all - cell_bits,
                           .sorted = count};
}

/* kernels/pack/place.comp works this out too. */
static size_t remainders_offset(const packed_layout *l) {
    return l->sorted ? 4 * howmany(l->cells + l->sorted, 32) : 0;
}

size_t packed_escapes_offset(const packed_layout *l) {
    return l->sorted ? remainders_offset(l) + 4 * howmany(l->sorted * l->remainder_bits, 32) + 4 : 0;
}

static json_t *list_spans(const box *b, int axis) {
    json_t *list = json_array();
    for (const box_span *s = b->spans[axis]; s < b->spans[axis] + b->span_counts[axis]; s++)
        json_array_append_new(
            list, json_pack("{sisfsf}", "level", (int)s->first, "origin", s->origin, "scale", 1.0 / s->per_unit));
    return list;
}

void packed_describe(const packed_layout *l, json_t *header) {
    const box *b = &l->box;
    size_t remainders = remainders_offset(l), escapes = packed_escapes_offset(l);
    json_object_update_new(header, json_pack("{sis[ooo]sfs[iii]}", "bits", l->bits, "spans", list_spans(b, 0),
                                             list_spans(b, 1), list_spans(b, 2), "max_error", box_error(b), "cell_bits",
                                             l->cell_bits[0], l->cell_bits[1], l->cell_bits[2]));
    json_object_update_new(header, json_pack("{s{si}s{sI}s{sIsI}}", "cells", "offset", 0, "remainders", "offset",
                                             (json_int_t)remainders, "escapes", "count", (json_int_t)l->escapes,
                                             "offset", (json_int_t)escapes));
}
