/* What follows when a kernel stops the run: the way back to a whole state, and the reason. */
#include "engine/state.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

void halt_clear(engine *e) {
    control_block clear = {.populations = {e->population, e->population}};
    memset(clear.bad_id, 0xff, sizeof clear.bad_id);
    glNamedBufferSubData(e->bound[SHOAL_CONTROL], 0, sizeof clear, &clear);
}

static fault *explain_not_finite(const engine *e, const control_block *report) {
    const model *m = e->model;
    size_t first = 0;
    for (size_t i = 0; i < COUNT_OF(report->bad_id); i++)
        if (report->bad_id[i] < report->bad_id[first]) first = i;
    uint32_t id = report->bad_id[first];
    bool image = first >= MODEL_MAX_FIELDS;
    const char *name = image ? m->images.at[first - MODEL_MAX_FIELDS].name : m->fields.at[first].name;
    AUTO_FREE char *what = NULL;
    if (image) {
        const uint32_t *size = e->textures[first - MODEL_MAX_FIELDS].size;
        AUTO_FREE char *depth = size[2] > 1 ? memory_format(", %" PRIu32, id / size[0] / size[1]) : NULL;
        what = memory_format("%s at pixel (%" PRIu32 ", %" PRIu32 "%s) is NaN, infinite or out of range", name,
                             id % size[0], id / size[0] % size[1], depth ? depth : "");
    } else {
        what = memory_format("%s of particle %" PRIu32 " is NaN or infinite", name, id);
    }
    fault *f = fault_new(FAULT_not_finite,
                         "%s at step %" PRIu64 "; to go on, reset the session or upload finite values", what, e->step);
    return fault_with(fault_with(f, "field", json_string(name)), "particle", json_integer(id));
}

static fault *explain(const engine *e, kernel_id halted, const control_block *report) {
    if (report->causes & SHOAL_LOOP_CUT) {
        AUTO_FREE char *title = kernel_title(&e->kernels, halted);
        return fault_new(FAULT_loop_cut,
                         "llvmpipe cut the loops of the %s pass short at 65,535 iterations; "
                         "shorten the model's loops%s or use a GPU",
                         title, e->model->neighbours ? ", lower the neighbour radius," : "");
    }
    if (!(report->causes & SHOAL_TOO_MANY_PAIRS)) return explain_not_finite(e, report);
    fault *f = fault_new(FAULT_too_many_pairs,
                         "the next step has about %.2g neighbour pairs, and max_pairs is %.2g; "
                         "lower the radius, spread the particles, or raise max_pairs",
                         (double)report->pairs, (double)e->max_pairs);
    return fault_with(f, "pairs", json_from_double(round((double)report->pairs)));
}

fault *halt_recover(engine *e, const piece *p, const control_block *report) {
    if (e->in_flight > 1) gl_fence_wait(&e->pieces[(e->oldest + 1) % STATE_PIECES].fence);
    e->in_flight = 0;
    size_t index = report->halt - p->first_serial;
    if (index >= p->launch_count) return fault_new(FAULT_worker_failed, "a shader wrote over the engine's own memory");
    const launch *halted = &p->launches[index];
    if (p->measured && index >= p->measured) measures_keep(e, report);

    /* Fused steps share one loop budget, and carry other particles past a bad value. Their input is still there. */
    uint32_t together = halted->kernel == KERNEL_PREPARE ? p->steps : MIN(p->fused, p->steps - halted->offset);
    bool retry = together > 1, kept = !retry && e->member_count == 1 && report->causes == SHOAL_NOT_FINITE;
    e->max_steps = retry ? together / 2 : piece_most_steps(e);
    retry |= lists_recover(e, halted, report);
    if (report->causes & SHOAL_MOVED && halted->kernel < KERNEL_CROWDED) retry = e->moves[halted->kernel] = true;
    e->now = kept ? halted->after : halted->before_step;
    e->step += halted->offset + (kept && p->steps);
    e->population = report->populations[e->now.population];
    grid_forget(e);
    e->counted = e->model->neighbours;
    halt_clear(e);
    if (e->bound[SHOAL_DEATHS]) gl_clear(e->bound[SHOAL_DEATHS]);
    if (e->bound[SHOAL_SPLATS]) gl_clear(e->bound[SHOAL_SPLATS]);
    return retry ? NULL : fault_with(explain(e, halted->kernel, report), "step", json_integer((json_int_t)e->step));
}
