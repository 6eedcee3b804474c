#include "worker/runner.h"

#include "base/clock.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

/* A session that falls further behind its rate forgets the rest, and doesn't race to catch up. */
#define MAX_BACKLOG_SECONDS 0.1
/* At high rates, steps gather for this long, so that they share pieces. */
#define MIN_PACE_SECONDS 0.001
#define SPEED_WINDOW_SECONDS 0.5

static void end_step_call(runner *r, fault *outcome) {
    r->stepping = false;
    r->step_ended = true;
    r->step_outcome = outcome;
    runner_set_paused(r, true);
}

void runner_restart_pace(runner *r) {
    r->pace_from.time = r->speed_from.time = clock_now();
    r->pace_from.step = r->speed_from.step = engine_step(r->program.engine);
}

uint64_t runner_clock(const runner *r) {
    return r->recorder ? recorder_clock(r->recorder, &r->program) : engine_step(r->program.engine);
}

void runner_adopt(runner *r, program *other) {
    program old = r->program;
    r->program = *other;
    *other = old;
    r->version++;
    runner_restart_pace(r);
}

void runner_set_paused(runner *r, bool paused) {
    if (paused == r->paused) return;
    r->paused = paused;
    r->steps_per_second = 0;
    runner_restart_pace(r);
}

void runner_stop(runner *r, fault *why) {
    json_decref(r->stopped);
    r->stopped = why;
    fault_code code = fault_code_of(why);
    r->failed = why && code != FAULT_too_many_pairs && code != FAULT_loop_cut && code != FAULT_storage;
    if (!why) return;
    if (r->stepping) end_step_call(r, json_incref(why));
    runner_set_paused(r, true);
}

void runner_interrupt(runner *r, const char *cause) {
    if (!r->stepping) return;
    uint64_t step = engine_step(r->program.engine);
    fault *f = fault_new(FAULT_interrupted, "the step call was ended by %s at step %" PRIu64, cause, step);
    end_step_call(r, fault_with(f, "step", json_integer((json_int_t)step)));
}

fault *runner_start_step_call(runner *r, uint64_t goal) {
    uint64_t step = engine_step(r->program.engine);
    if (r->failed) return json_incref(r->stopped);
    if (goal < step) {
        fault *f =
            fault_new(FAULT_past_step, "the session is at step %" PRIu64 ", past step %" PRIu64 "; reset it to go back",
                      step, goal);
        return fault_with(f, "step", json_integer((json_int_t)step));
    }
    runner_stop(r, NULL);
    runner_set_paused(r, false);
    r->stepping = true;
    r->goal = goal;
    r->alone_until = 0;
    return NULL;
}

static void measure_speed(runner *r, uint64_t step) {
    double now = clock_now(), elapsed = now - r->speed_from.time;
    if (elapsed < SPEED_WINDOW_SECONDS && r->steps_per_second > 0) return;
    r->steps_per_second = (double)(step - r->speed_from.step) / elapsed;
    r->speed_from.time = now;
    r->speed_from.step = step;
}

void runner_note_steps(runner *r, uint64_t before, fault *f) {
    uint64_t step = engine_step(r->program.engine);
    if (step != before) {
        r->version++;
        measure_speed(r, step);
        double each = engine_step_seconds(r->program.engine);
        /* Writing frames may take far longer than the steps do. */
        r->work += (double)(step - before) * (r->recorder ? fmax(each, 1 / r->steps_per_second) : each);
        if (r->recorder) recorder_note_measures(r->recorder, &r->program, before);
    }
    if (f) runner_stop(r, f);
    else if (r->stepping && step == r->goal) end_step_call(r, NULL);
}

void runner_collect(runner *r, bool wait) {
    if (!r->program.engine) return;
    uint64_t before = engine_step(r->program.engine);
    runner_note_steps(r, before, engine_collect(r->program.engine, wait));
}

/* The steps that are due now. If none are, *wait is the time until one is. */
static uint64_t steps_due(runner *r, double *wait) {
    uint64_t queued = engine_queued_step(r->program.engine);
    double rate = json_number_at(r->program.settings, "rate"), now = clock_now();
    if (r->stepping) return r->goal - queued;
    if (rate == 0) return UINT64_MAX; /* "max" */
    double owed = (now - r->pace_from.time) * rate - (double)(queued - r->pace_from.step),
           most = 1 + MAX_BACKLOG_SECONDS * rate;
    if (owed > most) {
        r->pace_from.time += (owed - most) / rate;
        owed = most;
    }
    double least = ceil(MIN_PACE_SECONDS * rate);
    if (owed >= least) return (uint64_t)owed;
    *wait = (least - owed) / rate;
    return 0;
}

/* Takes the frames that are due, and gives how many of the steps may follow now. */
static uint64_t record(runner *r, uint64_t due, bool may_take) {
    program *p = &r->program;
    if (may_take && engine_queued_step(p->engine) == engine_step(p->engine)) {
        if (recorder_has_room(r->recorder)) recorder_take(r->recorder, p);
        if (recorder_failure(r->recorder)) runner_stop(r, json_incref(recorder_failure(r->recorder)));
    }
    return recorder_failure(r->recorder) ? 0 : MIN(due, recorder_leeway(r->recorder, p));
}

uint64_t runner_ready_steps(runner *r) {
    uint64_t due = r->goal - engine_step(r->program.engine);
    return due && r->recorder ? record(r, due, true) : due;
}

static double advance(runner *r, uint64_t end, bool may_take) {
    if (!r->program.engine) return INFINITY;
    double wait = INFINITY;
    uint64_t due = !r->paused && engine_has_room(r->program.engine) ? steps_due(r, &wait) : 0;
    due = MIN(due, end - MIN(end, engine_queued_step(r->program.engine)));
    if (due && r->recorder) {
        due = record(r, due, may_take);
        if (r->paused) return 0;
    }
    if (!due) return fmin(wait, engine_patience(r->program.engine));
    fault *f = engine_submit(r->program.engine, due);
    if (f) runner_stop(r, f);
    return 0;
}

double runner_advance(runner *r, uint64_t end) { return advance(r, end, true); }

/* Taking a frame would overwrite what was read. */
void runner_step_meanwhile(runner *r) {
    if (!r->limits.software) advance(r, UINT64_MAX, false);
}

json_t *runner_status(const runner *r) {
    return json_pack("{sssIsosIsO?sosIsIsf}", "status",
                     r->failed   ? "failed"
                     : r->paused ? "paused"
                                 : "running",
                     "step", (json_int_t)engine_step(r->program.engine), "time",
                     json_from_double(engine_time(r->program.engine)), "alive",
                     (json_int_t)engine_alive(r->program.engine), "error", r->stopped, "steps_per_second",
                     json_from_double(round(r->steps_per_second * 100) / 100), "gpu_bytes",
                     (json_int_t)engine_bytes(r->program.engine), "version", (json_int_t)r->version, "work", r->work);
}
