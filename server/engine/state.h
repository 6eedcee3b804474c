/* The engine's insides, for its own files only. docs/architecture.md explains the passes. */
#pragma once

#include "engine/engine.h"
#include "engine/kernel.h"

enum { STATE_PIECES = 2, STATE_MARKS = 12, STATE_HISTORY = 4096 };

/* ShoalRun and ShoalControl in kernels/engine/common.glsl. */
typedef struct {
    double origin_step, origin_time, exact_dt;
    float dt;
    uint32_t count, seed, capacity, bucket_mask, stride_y, stride_z;
    float cells_per_unit, radius2;
    uint32_t two;
} run_block;

typedef struct {
    uint32_t halt, causes;
    float pairs;
    uint32_t tiles_done, unused[4], bad_id[MODEL_MAX_FIELDS];
    double measures[MODEL_MAX_MEASURES][4];
} control_block;

/* Work that went to the device together. */
typedef struct {
    uint32_t steps, fused; /* In all, and in each of its dispatches. */
    int side;              /* Where the state was before it. */
    bool measured;
    gl_fence fence;
    /* Timestamps: its start, then the start of its last step and the end of each pass of that step. */
    GLuint marks[STATE_MARKS];
    kernel_id marked[STATE_MARKS];
    int mark_count;
} piece;

typedef struct {
    uint64_t step;
    double time, values[MODEL_MAX_MEASURES];
} sample;

struct engine {
    kernel_set kernels;
    const model *model;
    run_block run;
    float max_pairs;
    uint64_t step, measure_every;
    size_t bytes;

    /* Two copies of the state. `side` holds it; the other takes a pass's output, or serves as scratch. */
    GLuint states[2];
    int side;
    GLuint run_buffer, params_buffer, records, control, partials, counts;
    gl_readback reports, fields;
    /* With neighbours: whether the counts describe the state, and whether the other side holds it in sorted order. */
    bool binned, sorted;

    piece pieces[STATE_PIECES]; /* A ring of those in flight. */
    int oldest, in_flight;
    uint32_t tag;         /* Of the latest piece. With a step and a kernel, it makes a pass's serial. */
    piece *timed;         /* While set, each pass leaves a timestamp in it. */
    uint32_t piece_steps; /* For the next piece. */
    uint32_t max_steps;   /* Lowered when a piece has to be run again in smaller parts. */
    double step_seconds, pass_ms[KERNEL_COUNT];

    sample *history; /* A ring of STATE_HISTORY. */
    uint64_t samples;
};

/* storage.c */
fault *storage_create(engine *e, uint64_t count);
size_t storage_state_bytes(const engine *e);
/* Binds the side that passes read, and the one that they write. */
void storage_bind(const engine *e, int source, int target);

/* piece.c */
/* Starts a piece with the records of `steps` steps. Passes join it until it is ended. */
fault *piece_begin(engine *e, uint32_t steps, piece **p);
/* Runs a pass for the piece's step `offset`. */
fault *piece_pass(engine *e, kernel_id kernel, uint32_t threads, uint32_t offset, kernel_args args);
/* Ends a piece that holds no step, and waits for it. */
fault *piece_finish(engine *e, piece *p, const control_block **report);
void piece_clear_control(const engine *e);

/* grid.c */
void grid_set_radius(engine *e, double radius);
/* Puts the state in sorted order on the other side, and binds that as the source. */
fault *grid_sort(engine *e, uint32_t offset);

/* measures.c */
/* Adds the passes that measure the state at the start of a piece. */
fault *measures_run(engine *e);
/* Keeps the measures of a report as the sample of the current step. */
void measures_keep(engine *e, const control_block *report);
