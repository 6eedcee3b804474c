/* The engine's compute programs for one model: assembling, compiling and running them. */
#pragma once

#include "gpu/device.h"
#include "gpu/gl.h"
#include "model/model.h"

typedef enum {
    KERNEL_STEP,
    KERNEL_INIT,
    KERNEL_PREPARE,
    KERNEL_MEASURE,
    KERNEL_FOLD,
    KERNEL_BIN,
    KERNEL_SCAN,
    KERNEL_PLACE,
    KERNEL_MOVE,
    KERNEL_CHECK,
    KERNEL_GATHER,
    KERNEL_SCATTER,
    KERNEL_COUNT
} kernel_id;

/* Constants that kernels see with SHOAL_ in front. A state takes three storage bindings. */
/* clang-format off */
#define KERNEL_CONSTANTS(X) \
    /* Uniform bindings */ \
    X(RUN, 0) X(PARAMS, 1) X(RECORDS, 2) \
    /* Storage bindings */ \
    X(CONTROL, 0) X(SOURCE, 1) X(TARGET, 4) X(SCRATCH, 7) \
    X(COUNTS, 8) X(STARTS, 9) X(TILES, 10) X(BINS, 11) X(IDS, 12) X(CANDIDATES, 13) \
    /* Causes of a halt */ \
    X(NOT_FINITE, 1) X(TOO_MANY_PAIRS, 2) X(LOOP_CUT, 4) \
    /* Buckets that one group scans */ \
    X(TILE, 4096) \
    X(MAX_FIELDS, MODEL_MAX_FIELDS) X(MAX_MEASURES, MODEL_MAX_MEASURES) \
    X(REDUCE_MIN, REDUCE_MIN) X(REDUCE_MAX, REDUCE_MAX)
/* clang-format on */

#define KERNEL_ENUMERATOR(name, value) SHOAL_##name = (value),
enum { KERNEL_CONSTANTS(KERNEL_ENUMERATOR) };

typedef struct {
    uint32_t x, y, z;
} kernel_args;

typedef struct {
    const model *model;
    device_limits limits;
    uint32_t max_steps; /* Records in the uniform block, and so steps in a piece. */
    size_t records_bytes;
    GLuint programs[KERNEL_COUNT];
} kernel_set;

/* Compiles the programs that hold the model's code. The others wait until they are needed. */
fault *kernel_set_create(kernel_set *set, const model *m, const device_limits *limits);
/* Runs `threads` threads, in dispatches of at most `slice`, and makes their writes visible to what follows. */
fault *kernel_run(kernel_set *set, kernel_id kernel, uint32_t threads, uint32_t slice, uint32_t serial,
                  kernel_args args);
const char *kernel_name(kernel_id kernel);
uint32_t kernel_group(kernel_id kernel);
