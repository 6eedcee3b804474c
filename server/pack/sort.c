/* Builds the `packed` format by a counting sort. Escapes are sorted too, into a cell after the last. */
#include "pack/state.h"

#include <sys/param.h>

static fault *fit_box(packer *p) {
    size_t samples = MIN(p->count, BOX_SAMPLES);
    TRY(passes_begin(p, 12 * samples));
    TRY(subset_download_sample(p, samples));
    TRY(passes_end(p));
    p->layout.box = box_fit(p->downloads.data, samples, 1U << p->layout.bits, true);
    return NULL;
}

fault *sort_points(packer *p, uint32_t bits) {
    packed_layout *l = &p->layout;
    *l = packed_plan(p->count, bits);
    TRY(fit_box(p));
    if (!p->count) return NULL;
    TRY(passes_begin(p, 4));
    TRY(passes_reserve(p, PACK_RANKS, 4 * p->count));
    TRY(passes_reserve(p, PACK_ORDER, 4 * p->count));
    TRY(passes_clear(p, PACK_OUTPUT, packed_escapes_offset(l)));
    TRY(passes_clear_counts(p, l->cells + 1));
    TRY(passes_run(p, PACK_TALLY, p->count, (pass_args){0}));
    TRY(passes_scan(p, l->cells + 1));
    TRY(passes_run(p, PACK_PLACE, p->count, (pass_args){.x = p->field_count > 0}));
    TRY(passes_end_with_count(p, l->cells, &l->escapes));
    l->sorted -= l->escapes;
    p->subset.source = PACK_LISTED;
    passes_bind(PACK_PICKS, p->buffers[PACK_ORDER]);
    return NULL;
}

fault *sort_download(packer *p) {
    const packed_layout *l = &p->layout;
    size_t bytes = packed_escapes_offset(l);
    if (bytes) passes_download(p, PACK_OUTPUT, 0, 0, bytes);
    return subset_download(p, NULL, l->sorted, l->escapes, bytes);
}
