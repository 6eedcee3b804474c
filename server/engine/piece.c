/* Queues work in pieces, and learns from each how it went. */
#include "engine/state.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

/* Long enough to hide the host's part; short enough for commands, and for others on the same GPU. */
#define PIECE_SECONDS 0.004
/* Fewer threads than this would leave a large GPU part idle. */
enum { MIN_SLICE = 1 << 18 };
/* Steps a dispatch: enough to hide the memory traffic, few enough for their records to stay in the constant cache. */
enum { MAX_FUSED = 24 };

static uint32_t serial_offset(uint32_t serial) { return serial >> 4 & 0xfff; }

static kernel_id serial_kernel(uint32_t serial) { return (kernel_id)(serial & 0xf); }

static void mark(piece *p, kernel_id ended) {
    glQueryCounter(p->marks[p->mark_count], GL_TIMESTAMP);
    p->marked[p->mark_count++] = ended;
}

fault *piece_pass(engine *e, kernel_id kernel, uint32_t threads, uint32_t offset, kernel_args args) {
    /* A step that alone outlasts a piece goes in several dispatches, between which the driver can serve others. */
    double share = kernel == KERNEL_STEP ? fmin(PIECE_SECONDS / e->step_seconds, 1) : 1;
    uint32_t slice = share < 1 ? MAX((uint32_t)(share * threads), MIN_SLICE) : UINT32_MAX;
    TRY(kernel_run(&e->kernels, kernel, threads, slice, e->tag << 16 | offset << 4 | kernel, args));
    if (e->timed) mark(e->timed, kernel);
    return NULL;
}

fault *piece_begin(engine *e, uint32_t steps, piece **out) {
    uint64_t first = engine_queued_step(e);
    piece *p = *out = &e->pieces[(e->oldest + e->in_flight) % STATE_PIECES];
    p->steps = steps;
    p->side = e->side;
    p->measured = false;
    p->mark_count = 0;
    e->tag = e->tag % 0xffff + 1;
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, SHOAL_SCRATCH, e->records);
    return piece_pass(e, KERNEL_PREPARE, MAX(steps, 1), 0,
                      (kernel_args){.x = (uint32_t)first, .y = (uint32_t)(first >> 32)});
}

static const control_block *report_of(const engine *e, const piece *p) {
    return (const control_block *)e->reports.data + (p - e->pieces);
}

static void piece_end(engine *e, piece *p) {
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glCopyNamedBufferSubData(e->control, e->reports.buffer, 0, (p - e->pieces) * (GLintptr)sizeof(control_block),
                             sizeof(control_block));
    p->fence = gl_fence_new();
    e->in_flight++;
}

void piece_clear_control(const engine *e) {
    control_block clear = {0};
    memset(clear.bad_id, 0xff, sizeof clear.bad_id);
    glNamedBufferSubData(e->control, 0, sizeof clear, &clear);
}

fault *engine_submit(engine *e, uint64_t limit) {
    const model *m = e->model;
    uint64_t since_sample = engine_queued_step(e) % e->measure_every;
    if (m->measures.count) limit = MIN(limit, e->measure_every - since_sample);
    uint32_t steps = (uint32_t)MIN(limit, MIN(e->piece_steps, e->max_steps));
    piece *p;
    TRY(piece_begin(e, steps, &p));
    p->measured = m->measures.count && since_sample == 0;
    if (p->measured) TRY(measures_run(e));

    p->fused = m->neighbours ? 1 : howmany(steps, howmany(steps, MAX_FUSED));
    mark(p, KERNEL_COUNT);
    for (uint32_t offset = 0; offset < steps; offset += p->fused) {
        uint32_t end = MIN(offset + p->fused, steps);
        if (end == steps) mark(e->timed = p, KERNEL_COUNT);
        if (m->neighbours) {
            TRY(grid_sort(e, offset));
            e->binned = true;
            e->sorted = false;
        } else {
            storage_bind(e, e->side, !e->side);
            e->side = !e->side;
        }
        TRY(piece_pass(e, KERNEL_STEP, e->run.count, offset, (kernel_args){.x = offset, .y = end}));
    }
    e->timed = NULL;
    piece_end(e, p);
    return NULL;
}

static void learn_timing(engine *e, const piece *p) {
    GLuint64 times[STATE_MARKS] = {0};
    int last = MAX(p->mark_count - 1, 0);
    for (int i = 0; i <= last; i++) glGetQueryObjectui64v(p->marks[i], GL_QUERY_RESULT, &times[i]);
    uint32_t timed_steps = (p->steps - 1) % p->fused + 1;
    for (int i = 2; i <= last; i++) e->pass_ms[p->marked[i]] = 1e-6 * (double)(times[i] - times[i - 1]) / timed_steps;
    e->step_seconds = 1e-9 * (double)MAX(times[last] - times[0], 1) / p->steps;
    /* Pieces grow gradually, because the first steps after a change may be unlike the later ones. */
    double steps = fmin(PIECE_SECONDS / e->step_seconds, fmin(4.0 * e->piece_steps, e->kernels.max_steps));
    e->piece_steps = (uint32_t)fmax(steps, 1);
}

static fault *explain_halt(const engine *e, const control_block *report) {
    fault *f;
    if (report->causes & SHOAL_LOOP_CUT) {
        f = fault_new(FAULT_loop_cut,
                      "llvmpipe cut the loops of the %s pass short at 65,535 iterations; "
                      "shorten the model's loops, lower the neighbour radius, or use a GPU",
                      kernel_name(serial_kernel(report->halt)));
    } else if (report->causes & SHOAL_TOO_MANY_PAIRS) {
        f = fault_new(FAULT_too_many_pairs,
                      "the next step has about %.2g neighbour pairs, and max_pairs is %.2g; "
                      "lower the radius, spread the particles, or raise max_pairs",
                      (double)report->pairs, (double)e->max_pairs);
        fault_with(f, "pairs", json_from_double(round((double)report->pairs)));
    } else {
        int first = 0;
        for (int i = 0; i < e->model->fields.count; i++)
            if (report->bad_id[i] < report->bad_id[first]) first = i;
        const char *field = e->model->fields.at[first].name;
        f = fault_new(FAULT_not_finite,
                      "%s of particle %" PRIu32 " is NaN or infinite at step %" PRIu64
                      "; to go on, reset the session or upload finite values",
                      field, report->bad_id[first], e->step);
        fault_with(fault_with(f, "field", json_string(field)), "particle", json_integer(report->bad_id[first]));
    }
    return fault_with(f, "step", json_integer((json_int_t)e->step));
}

/* Finds the last whole state after a halt in `p`, the oldest piece. Gives NULL if the steps only need another try. */
static fault *recover(engine *e, const piece *p) {
    control_block report = *report_of(e, p);
    if (e->in_flight > 1) gl_fence_wait(&e->pieces[(e->oldest + 1) % STATE_PIECES].fence);
    e->in_flight = 0;
    e->binned = e->sorted = false;
    piece_clear_control(e);

    kernel_id kernel = serial_kernel(report.halt);
    uint32_t offset = serial_offset(report.halt);
    bool cut = report.causes & SHOAL_LOOP_CUT, stepping = kernel == KERNEL_STEP, neighbours = e->model->neighbours;
    if (p->measured && (stepping || offset > 0)) measures_keep(e, &report);
    e->step += offset;
    e->side = p->side ^ (!neighbours && stepping && offset / p->fused % 2);
    uint32_t together = stepping ? MIN(p->fused, p->steps - offset) : kernel == KERNEL_PREPARE ? p->steps : 1;
    if (together > 1) {
        /* Fused steps share one loop budget, and carry other particles past a bad value. Their input is still there. */
        e->max_steps = together / 2;
        return NULL;
    }
    e->max_steps = e->kernels.max_steps;
    if (stepping && !cut) {
        e->step++;
        e->side ^= !neighbours;
    } else if (stepping && neighbours) {
        glCopyNamedBufferSubData(e->states[!e->side], e->states[e->side], 0, 0, (GLsizeiptr)storage_state_bytes(e));
    }
    return explain_halt(e, &report);
}

fault *engine_collect(engine *e, bool wait) {
    while (e->in_flight) {
        piece *p = &e->pieces[e->oldest];
        if (wait) gl_fence_wait(&p->fence);
        else if (!gl_fence_done(&p->fence)) break;
        fault *broken = device_check();
        if (broken) {
            e->in_flight = 0;
            return broken;
        }
        if (report_of(e, p)->halt) return recover(e, p);
        if (p->measured) measures_keep(e, report_of(e, p));
        if (p->steps) learn_timing(e, p);
        e->step += p->steps;
        e->oldest = (e->oldest + 1) % STATE_PIECES;
        e->in_flight--;
    }
    return NULL;
}

fault *piece_finish(engine *e, piece *p, const control_block **report) {
    piece_end(e, p);
    if (report) *report = report_of(e, p);
    return engine_collect(e, true);
}

bool engine_has_room(const engine *e) { return e->in_flight < STATE_PIECES; }

double engine_patience(const engine *e) {
    return e->in_flight ? gl_fence_patience(&e->pieces[e->oldest].fence) : INFINITY;
}

uint64_t engine_queued_step(const engine *e) {
    uint64_t step = e->step;
    for (int i = 0; i < e->in_flight; i++) step += e->pieces[(e->oldest + i) % STATE_PIECES].steps;
    return step;
}
