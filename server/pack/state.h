/* The packer's insides, for its own files only. */
#pragma once

#include "formats/packed.h"
#include "gpu/gl.h"
#include "pack/pack.h"

/* Kernels see these with PACK_ in front. Each buffer has a storage binding of its own. */
#define PACK_BUFFERS(X) X(COUNTS) X(STARTS) X(TILES) X(PICKS) X(RANKS) X(ORDER) X(OUTPUT)
/* How point i of a frame finds its slot: it is i; it is that of a row; or PICKS lists it. */
#define PACK_SOURCES(X) X(BY_SLOT) X(BY_ROW) X(LISTED)
#define PACK_ENUMERATOR(name) PACK_##name,

typedef enum { PACK_BUFFERS(PACK_ENUMERATOR) PACK_BUFFER_COUNT } pack_buffer;
typedef enum { PACK_SOURCES(PACK_ENUMERATOR) } pack_source;
typedef enum { PACK_CLEAR, PACK_GATHER, PACK_MARK, PACK_PICK, PACK_TALLY, PACK_PLACE, PACK_PASS_COUNT } pack_pass;

/* pack_subset in kernels/pack/points.glsl. Of each `run` units, which are points or strands, it takes one. */
typedef struct {
    uint32_t source, run, units, unit_length;
} subset;

typedef struct {
    uint32_t x, y, z, w;
} pass_args;

struct packer {
    engine *engine;
    const model *model;
    size_t max_block;
    GLuint programs[PACK_PASS_COUNT], buffers[PACK_BUFFER_COUNT], marks[2];
    size_t sizes[PACK_BUFFER_COUNT];
    gl_readback downloads;
    json_t *times;

    /* The latest frame. Its downloads are the positions, and then each field. */
    subset subset;
    packed_layout layout;
    const model_item *fields[MODEL_MAX_ITEMS];
    size_t field_count, count, total, position_bytes;
    double milliseconds;
};

/* passes.c */
/* Grows a buffer to at least this size, which drops its contents, and binds it. */
fault *passes_reserve(packer *p, pack_buffer id, size_t bytes);
/* The same, and zeroes that much. */
fault *passes_clear(packer *p, pack_buffer id, size_t bytes);
void passes_bind(pack_buffer binding, GLuint buffer);
fault *passes_run(packer *p, pack_pass pass, size_t threads, pass_args args);
/* The number by which the gather pass knows a field. NULL stands for x, y and z. */
uint32_t passes_field_number(const packer *p, const model_item *field);
/* Gives that many counts of zero, and then sums them. */
fault *passes_clear_counts(packer *p, size_t count);
fault *passes_scan(packer *p, size_t count);
/* A batch of work is timed from its beginning, and may download up to that much. Ending it waits for the device. */
fault *passes_begin(packer *p, size_t bytes);
void passes_download(packer *p, pack_buffer id, size_t from, size_t to, size_t bytes);
fault *passes_end(packer *p);
/* Ends the batch by downloading one of the counts. */
fault *passes_end_with_count(packer *p, size_t index, size_t *count);

/* subset.c */
/* Sets the subset and the count. `most` is 0 for any number. */
fault *subset_choose(packer *p, uint64_t most, size_t capacity, bool in_order);
/* Downloads a field, or x, y and z for NULL, of `count` points from `first` on, to that offset. */
fault *subset_download(packer *p, const model_item *field, size_t first, size_t count, size_t to);
/* Downloads x, y and z of `count` points from all over the subset. */
fault *subset_download_sample(packer *p, size_t count);

/* sort.c */
/* Sets the layout, and leaves the subset in its order. Only the escapes can be found then, unless there are fields. */
fault *sort_points(packer *p, uint32_t bits);
/* Downloads the positions' part of the payload. */
fault *sort_download(packer *p);
