/* Queues work in pieces, and learns from each how long it took. */
#include "engine/state.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* Long enough to hide the host's part; short enough for commands, and for others on the same GPU. */
#define PIECE_SECONDS 0.004
/* Fewer threads than this would leave a large GPU part idle. */
enum { MIN_SLICE = 1 << 18 };
/* Steps a dispatch: enough to hide the memory traffic, few enough for their records to stay in the constant cache. */
enum { MAX_FUSED = 24 };

/* `ended` is KERNEL_COUNT for a mark that times nothing. With too many, the last one moves on. */
static void mark(piece *p, kernel_id ended) {
    bool full = p->mark_count == STATE_MARKS;
    p->mark_count -= full;
    glQueryCounter(p->marks[p->mark_count], GL_TIMESTAMP);
    p->marked[p->mark_count++] = full ? KERNEL_COUNT : ended;
}

/* The repeats of a pass share one mark. */
static void mark_before(engine *e, kernel_id next) {
    piece *p = e->open;
    const launch *last = &p->launches[p->launch_count - 1];
    if (e->timing && last->kernel != next && p->launch_count > p->timed_from) mark(p, last->kernel);
}

fault *piece_aside(engine *e, kernel_id id, kernel_call call) {
    storage_enter(e);
    /* This is the one kernel that changes the population. */
    call.population = (id == KERNEL_RENEW ? e->before_step : e->now).population;
    call.members = id == KERNEL_SCAN ? 1 : e->member_count;
    return kernel_run(&e->kernels, id, call);
}

fault *piece_pass(engine *e, kernel_id id, uint32_t threads, kernel_args args) {
    piece *p = e->open;
    if (p->launch_count) mark_before(e, id);
    if (p->launch_count == p->launch_room)
        p->launches =
            memory_checked(reallocarray(p->launches, p->launch_room = 2 * p->launch_room + 64, sizeof(launch)));
    p->launches[p->launch_count++] = (launch){id, e->offset, e->lists.age, e->before_step, e->now};
    e->serial++;
    return piece_extend(e, id, threads, args);
}

fault *piece_extend(engine *e, kernel_id id, uint32_t threads, kernel_args args) {
    /* A step that alone outlasts a piece goes in several dispatches, between which the driver can serve others. */
    double share = id >= KERNEL_PASSES ? PIECE_SECONDS / e->step_seconds : 1;
    uint32_t slice = share < 1 ? MAX((uint32_t)(share * threads), MIN_SLICE) : 0;
    return piece_aside(e, id, (kernel_call){threads, slice, e->serial, .args = args});
}

/* Render passes, and all of a foreign shader's, read the record of the step after theirs. */
static bool looks_ahead(const model *m) {
    return m->foreign || (m->pass_count && m->passes[m->pass_count - 1].when == WHEN_RENDER);
}

uint32_t piece_most_steps(const engine *e) { return e->kernels.records / e->member_count - looks_ahead(e->model); }

fault *piece_begin(engine *e, uint32_t steps) {
    uint64_t first = engine_queued_step(e);
    piece *p = e->open = &e->pieces[(e->oldest + e->in_flight) % STATE_PIECES];
    if (e->serial > INT32_MAX) e->serial = 0;
    p->first_serial = e->serial + 1;
    p->steps = steps;
    p->fused = 1;
    p->launch_count = p->measured = 0;
    p->mark_count = 0;
    e->offset = 0;
    e->timing = false;
    e->before_step = e->now;
    input_present(e, first);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, SHOAL_SCRATCH, e->uniforms[SHOAL_RECORDS]);
    return piece_pass(e, KERNEL_PREPARE, steps ? steps + looks_ahead(e->model) : 1,
                      (kernel_args){.x = (uint32_t)first, .y = (uint32_t)(first >> 32)});
}

static size_t report_offset(const engine *e, const piece *p) {
    return (size_t)(p - e->pieces) * storage_control_bytes(e->room);
}

static const control_block *report_of(const engine *e, const piece *p) {
    return (const void *)((const char *)e->reports.data + report_offset(e, p));
}

static void piece_end(engine *e) {
    piece *p = e->open;
    mark_before(e, KERNEL_COUNT);
    p->end = e->now;
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glCopyNamedBufferSubData(e->bound[SHOAL_CONTROL], e->reports.buffer, 0, (GLintptr)report_offset(e, p),
                             (GLsizeiptr)storage_control_bytes(e->member_count));
    p->fence = gl_fence_new();
    e->in_flight++;
}

fault *engine_submit(engine *e, uint64_t limit) {
    const model *m = e->model;
    uint64_t first = engine_queued_step(e), since_sample = first % e->measure_every;
    if (m->measures.count) limit = MIN(limit, e->measure_every - since_sample);
    if (input_present(e, first)) limit = 1;
    uint32_t steps = (uint32_t)MIN(limit, MIN(e->piece_steps, e->max_steps));
    TRY(piece_begin(e, steps));
    piece *p = e->open;
    if (m->measures.count && since_sample == 0) {
        TRY(measures_run(e));
        p->measured = p->launch_count;
    }

    if (step_fuses(m)) p->fused = howmany(steps, MAX(howmany(steps, MAX_FUSED), 1));
    mark(p, KERNEL_COUNT);
    for (; e->offset < steps; e->offset += p->fused) {
        uint32_t end = MIN(e->offset + p->fused, steps);
        if (end == steps) {
            mark(p, KERNEL_COUNT);
            p->timed_from = p->launch_count;
            e->timing = true;
        }
        TRY(step_run(e, end));
    }
    piece_end(e);
    return NULL;
}

/* Fused steps share one pass over the state, which for a large one would alone fill a piece. */
static double piece_seconds(const engine *e) {
    return PIECE_SECONDS * (step_fuses(e->model) ? fmax((double)storage_plane_start(e, 3) / 0x1p30, 1) : 1);
}

static void learn_timing(engine *e, const piece *p) {
    GLuint64 times[STATE_MARKS] = {0};
    int last = MAX(p->mark_count - 1, 0);
    for (int i = 0; i <= last; i++) glGetQueryObjectui64v(p->marks[i], GL_QUERY_RESULT, &times[i]);
    uint32_t timed_steps = (p->steps - 1) % p->fused + 1;
    double spent[KERNEL_COUNT + 1] = {0};
    for (int i = 2; i <= last; i++) spent[p->marked[i]] += 1e-6 * (double)(times[i] - times[i - 1]) / timed_steps;
    for (kernel_id id = 0; id < KERNEL_COUNT; id++)
        if (spent[id] > 0) e->pass_ms[id] = spent[id];
    e->step_seconds = 1e-9 * (double)MAX(times[last] - times[0], 1) / p->steps;
    /* Pieces grow gradually, because the first steps after a change may be unlike the later ones. */
    double steps = fmin(piece_seconds(e) / e->step_seconds, fmin(4.0 * e->piece_steps, piece_most_steps(e)));
    e->piece_steps = (uint32_t)fmax(steps, 1);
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
        const control_block *report = report_of(e, p);
        if (report->halt) return halt_recover(e, p, report);
        if (p->measured) measures_keep(e, report);
        if (p->steps) learn_timing(e, p);
        if (p->steps && e->model->list_length) lists_learn(e, report);
        e->population = report->populations[p->end.population];
        e->step += p->steps;
        e->oldest = (e->oldest + 1) % STATE_PIECES;
        e->in_flight--;
    }
    return NULL;
}

fault *piece_finish(engine *e, const control_block **report) {
    piece_end(e);
    if (report) *report = report_of(e, e->open);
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
