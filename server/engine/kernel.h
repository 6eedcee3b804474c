/* The engine's programs for one model: compiling and running them. */
#pragma once

#include "gpu/device.h"
#include "gpu/gl.h"
#include "model/model.h"

/* The engine's own kernels, then one for each of the model's passes. */
enum {
    KERNEL_INIT,
    KERNEL_PREPARE,
    KERNEL_MEASURE,
    KERNEL_RENEW,
    KERNEL_FOLD,
    KERNEL_BIN,
    KERNEL_SCAN,
    KERNEL_MOVE,
    KERNEL_LIST,
    KERNEL_INDEX,
    KERNEL_KEEP,
    KERNEL_COPY,
    KERNEL_BLIT,
    KERNEL_CHECK,
    KERNEL_GATHER,
    KERNEL_SCATTER,
    KERNEL_PASSES,
    /* The passes once more, for particles that are too crowded to have a list. */
    KERNEL_CROWDED = KERNEL_PASSES + MODEL_MAX_IMAGES + MODEL_MAX_PASSES,
    KERNEL_COUNT = 2 * KERNEL_CROWDED - KERNEL_PASSES
};
typedef int kernel_id;

/* Constants that kernels see with SHOAL_ in front. A state takes three storage bindings. */
/* clang-format off */
#define KERNEL_CONSTANTS(X) \
    /* Uniform bindings */ \
    X(RUN, 0) X(PARAMS, 1) X(RECORDS, 2) X(ADDRESSES, 3) \
    /* Storage bindings */ \
    X(SOURCE, 0) X(TARGET, 3) X(ARRAYS, 6) X(NEW_ARRAYS, 7) X(SCRATCH, 8) \
    /* Storage bindings that keep one buffer */ \
    X(CONTROL, 9) X(COUNTS, 10) X(STARTS, 11) X(TILES, 12) X(CHAINS, 13) X(IDS, 14) X(CANDIDATES, 15) \
    X(DEATHS, 16) X(SPLATS, 17) X(LISTS, 18) X(BINDINGS, 19) \
    /* Causes of a halt */ \
    X(NOT_FINITE, 1) X(TOO_MANY_PAIRS, 2) X(LOOP_CUT, 4) X(STALE_LISTS, 8) X(CROWDED_LISTS, 16) X(MOVED, 32) \
    /* What blit.comp does */ \
    X(BLIT_SOLID, 1) X(BLIT_STORE, 2) X(BLIT_CHECK, 4) X(BLIT_ADD, 8) X(BLIT_REPLACE, 16) \
    /* Buckets that one group scans */ \
    X(TILE, 4096) \
    X(MAX_FIELDS, MODEL_MAX_FIELDS) X(MAX_IMAGES, MODEL_MAX_IMAGES) X(MAX_MEASURES, MODEL_MAX_MEASURES) \
    X(REDUCE_MIN, REDUCE_MIN) X(REDUCE_MAX, REDUCE_MAX)
/* clang-format on */

#define KERNEL_ENUMERATOR(name, value) SHOAL_##name = (value),
enum { KERNEL_CONSTANTS(KERNEL_ENUMERATOR) };

/* What a kernel is assembled from, besides common.glsl and its own file. */
enum {
    PART_STORAGE = 1 << 0,
    PART_STARTS = 1 << 1,
    PART_GRID = 1 << 2,
    PART_PARTICLE = 1 << 3,
    PART_LOOKUP = 1 << 4,
    PART_SIM = 1 << 5,
    PART_CODE = 1 << 6,
    PART_SEARCH = 1 << 7,
    PART_BIRTH = 1 << 8,
    PART_REDUCE = 1 << 9,
    PART_IMAGE = 1 << 10,
    PART_LISTS = 1 << 11,
    PART_SUMS = 1 << 12,
};

typedef struct {
    const char *name; /* Of its file, unless it is a pass. */
    uint32_t group;
    unsigned parts;
    const model_pass *pass;
    uint32_t lanes;             /* That share a particle's search; 0 counts as 1. */
    bool fragment, derivatives; /* Its stage; whether it has derivatives as a compute shader. */
    GLuint program;
} kernel;

typedef struct {
    const model *model;
    device_limits limits;
    uint32_t members; /* The most runs that can step together. */
    uint32_t records; /* In the uniform block. */
    size_t records_bytes;
    kernel at[KERNEL_COUNT];
} kernel_set;

typedef struct {
    uint32_t x, y, z, w;
} kernel_args;

typedef struct {
    uint32_t threads;
    uint32_t slice; /* The most threads in one dispatch; 0 for any number. */
    uint32_t serial, population;
    uint32_t members; /* Each gets the threads; 0 counts as 1. */
    kernel_args args;
} kernel_call;

/* Compiles the programs that hold the model's code. The others wait until they are needed. */
fault *kernel_set_create(kernel_set *set, const model *m, uint64_t count, const device_limits *limits);
void kernel_set_destroy(kernel_set *set);
/* Runs a kernel, and makes its writes visible to what follows. */
fault *kernel_run(kernel_set *set, kernel_id id, kernel_call call);
/* As users see it. The caller frees it. */
char *kernel_title(const kernel_set *set, kernel_id id);
