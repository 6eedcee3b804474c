/* Decides when a worker's engine steps: paused, at a rate, or towards the goal of a step call. */
#pragma once

#include "worker/recorder.h"

typedef struct {
    program program; /* Empty until the session is created. */
    char model_name[65];
    recorder *recorder; /* Or NULL. */
    device_limits limits;
    program_offer offers[MODEL_FILES];

    bool paused, failed;
    fault *stopped;   /* Why it paused or failed by itself. */
    uint64_t version; /* Rises whenever the state changes. */

    bool stepping; /* A step call is running towards `goal`. */
    uint64_t goal;
    uint64_t alone_until; /* It joins no troupe before this step. */
    bool step_ended;      /* That call is due its answer, `step_outcome`. */
    fault *step_outcome;

    struct {
        double time;
        uint64_t step;
    } pace_from, speed_from;
    double steps_per_second;
    double work; /* The seconds that it would take to do again all that it has done. */
} runner;

/* Queues a piece of steps if one is due before the step `end`. Gives the seconds until there may be more to do. */
double runner_advance(runner *r, uint64_t end);
/* For a troupe, while the engine is idle: takes the frames that are due, and gives the steps that may follow. */
uint64_t runner_ready_steps(runner *r);
/* Call it when the engine has gone on from the step `before`. It takes over the fault that stopped it, if any. */
void runner_note_steps(runner *r, uint64_t before, fault *f);
/* Gives a GPU its next steps to work on while what was read is encoded. */
void runner_step_meanwhile(runner *r);
/* Retires finished steps, or with `wait` all that are queued. */
void runner_collect(runner *r, bool wait);
/* The recording's clock, or without one the step. */
uint64_t runner_clock(const runner *r);
/* The engine must be idle for these. */
/* Swaps the program for another. */
void runner_adopt(runner *r, program *other);
void runner_set_paused(runner *r, bool paused);
void runner_restart_pace(runner *r);
fault *runner_start_step_call(runner *r, uint64_t goal);
/* Ends a step call, if one is running, and pauses. `cause` completes "the call was ended by". */
void runner_interrupt(runner *r, const char *cause);
/* Takes over `why`, and pauses or fails according to it. NULL clears the last such stop. */
void runner_stop(runner *r, fault *why);
/* The changing part of what the API shows of a session, and the version. */
json_t *runner_status(const runner *r);
