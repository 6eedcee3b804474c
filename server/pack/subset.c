/* Chooses the points of a frame, in every format, and downloads their values. kernels/pack/points.glsl has the rule. */
#include "pack/state.h"

#include <sys/param.h>

/* The points that one pass gathers. */
enum { BAND = 1 << 21 };

/* Rows change as particles die, so a population is picked by id, which takes a list. The run follows from its capacity,
 * so that it doesn't change with every birth. */
static fault *pick_by_id(packer *p, uint64_t most, size_t capacity) {
    p->subset.run = (uint32_t)howmany(capacity, most);
    TRY(passes_begin(p, 4));
    TRY(passes_clear_counts(p, p->total + 1));
    TRY(passes_reserve(p, PACK_PICKS, 4 * most));
    TRY(passes_run(p, PACK_MARK, p->total, (pass_args){0}));
    TRY(passes_scan(p, p->total + 1));
    TRY(passes_run(p, PACK_PICK, p->total, (pass_args){.x = (uint32_t)most}));
    p->subset.source = PACK_LISTED;
    return passes_end_with_count(p, p->total, &p->count);
}

fault *subset_choose(packer *p, uint64_t most, size_t capacity, bool in_order) {
    bool texels = p->model->position->kind == ITEM_IMAGE;
    p->count = p->total = engine_alive(p->engine);
    bool all = !most || p->total <= most, by_row = in_order || !all;
    uint32_t length = texels ? 1 : MAX(p->model->strand_length, 1), units = (uint32_t)p->total / length;
    p->subset = (subset){by_row ? PACK_BY_ROW : PACK_BY_SLOT, 1, units, length};
    TRY(engine_bind_points(p->engine, by_row));
    TRY(passes_reserve(p, PACK_PICKS, 0));
    if (all) return NULL;
    if (p->model->population && !texels) return pick_by_id(p, most, capacity);
    p->subset.run = (uint32_t)howmany(units, MAX(most / length, 1));
    p->count = (size_t)howmany(units, p->subset.run) * length;
    return NULL;
}

static fault *gather(packer *p, pass_args args, size_t count, size_t to) {
    size_t bytes = 4 * count * args.y;
    TRY(passes_reserve(p, PACK_OUTPUT, bytes));
    TRY(passes_run(p, PACK_GATHER, count, args));
    passes_download(p, PACK_OUTPUT, 0, to, bytes);
    return NULL;
}

fault *subset_download(packer *p, const model_item *field, size_t first, size_t count, size_t to) {
    uint32_t number = passes_field_number(p, field), components = field ? (uint32_t)field->type.components : 3;
    for (size_t done = 0; done < count; done += BAND) {
        pass_args args = {number, components, .z = (uint32_t)(first + done)};
        TRY(gather(p, args, MIN(count - done, BAND), to + 4 * done * components));
    }
    return NULL;
}

fault *subset_download_sample(packer *p, size_t count) {
    return count ? gather(p, (pass_args){passes_field_number(p, NULL), 3, .w = (uint32_t)p->count}, count, 0) : NULL;
}
