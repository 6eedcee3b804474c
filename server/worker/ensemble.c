#include "worker/ensemble.h"

#include "base/clock.h"

#include <math.h>
#include <sys/param.h>

/* Members report their progress and write their measures between stretches. */
#define STRETCH_SECONDS 0.25
/* Few enough for the measures' history to hold them. */
enum { STRETCH_STEPS = 2048 };
/* A troupe can't tell whose fault it has met, so each member then goes alone: for a step if a value has gone bad, and
 * otherwise for longer, because that fault may be none of theirs. */
enum { STEPS_ALONE = 256 };

static uint64_t step_of(const runner *r) { return engine_step(r->program.engine); }

/* Takes over the fault. */
static void disband(ensemble *e, fault *why) {
    for (size_t i = 0; why && i < e->member_count; i++)
        e->members[i]->alone_until =
            step_of(e->members[i]) + (fault_code_of(why) == FAULT_not_finite ? 1 : STEPS_ALONE);
    json_decref(why);
    e->member_count = 0;
}

static void end_stretch(ensemble *e, fault *why) {
    if (why) json_decref(engine_collect(e->troupe, true));
    else why = engine_collect(e->troupe, true);
    engine_part(e->troupe);
    for (size_t i = 0; i < e->member_count; i++) runner_note_steps(e->members[i], e->first, NULL);
    disband(e, why);
}

void ensemble_release(ensemble *e, const runner *r) {
    for (size_t i = 0; i < e->member_count; i++)
        if (e->members[i] == r) end_stretch(e, NULL);
}

static double continue_stretch(ensemble *e) {
    fault *f = engine_collect(e->troupe, false);
    uint64_t left = e->goal - engine_queued_step(e->troupe);
    if (!f && engine_step(e->troupe) < e->goal && clock_now() < e->deadline) {
        if (!left || !engine_has_room(e->troupe)) return engine_patience(e->troupe);
        if (!(f = engine_submit(e->troupe, left))) return 0;
    }
    end_stretch(e, f);
    return 0;
}

static bool is_busy(const runner *r) { return engine_queued_step(r->program.engine) > step_of(r); }

static bool goes_alone(const runner *r) { return is_busy(r) || step_of(r) < r->alone_until; }

/* Those who are furthest go first. The others then start together, and don't each run to catch up. */
static runner *choose_leader(runner *const *runners, size_t count) {
    runner *leader = runners[0];
    for (size_t i = 0; i < count; i++) {
        if (goes_alone(runners[i])) return runners[i];
        if (step_of(runners[i]) > step_of(leader)) leader = runners[i];
    }
    return leader;
}

double ensemble_advance(ensemble *e, runner *const *runners, size_t count) {
    if (e->member_count) return continue_stretch(e);
    if (!count) return INFINITY;
    runner *leader = choose_leader(runners, count);
    if (goes_alone(leader)) return runner_advance(leader, leader->alone_until);

    engine *engines[MODEL_MAX_MEMBERS];
    size_t joined = 0;
    uint64_t steps = STRETCH_STEPS;
    for (size_t i = 0; i < count && joined < engine_most_members(leader->program.engine); i++) {
        if (!engine_keeps_step(leader->program.engine, runners[i]->program.engine)) continue;
        uint64_t due = runner_ready_steps(runners[i]);
        /* It has ended its call, or waits for its frames to be written. */
        if (!due) return runners[i]->stepping ? INFINITY : 0;
        steps = MIN(steps, due);
        engines[joined] = runners[i]->program.engine;
        e->members[joined++] = runners[i];
    }
    if (joined < 2) {
        leader->alone_until = step_of(leader) + STRETCH_STEPS;
        return 0;
    }
    e->member_count = joined;
    e->first = step_of(leader);
    e->goal = e->first + steps;
    fault *f = engine_join(&e->troupe, engines, joined);
    if (f) disband(e, f);
    e->deadline = clock_now() + STRETCH_SECONDS;
    return 0;
}
