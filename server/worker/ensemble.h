/* Steps the runs of a worker that has several. Those that keep step go as one troupe, for a stretch at a time. */
#pragma once

#include "worker/runner.h"

typedef struct {
    engine *troupe; /* It stays between stretches. */
    runner *members[MODEL_MAX_MEMBERS];
    size_t member_count; /* 0 between stretches. */
    uint64_t first, goal;
    double deadline;
} ensemble;

/* In place of runner_advance, for runners that are in a step call. Gives the seconds until there may be more to do. */
double ensemble_advance(ensemble *e, runner *const *runners, size_t count);
/* Ends the stretch if this runner takes part in it, so that its own engine holds its state. */
void ensemble_release(ensemble *e, const runner *r);
