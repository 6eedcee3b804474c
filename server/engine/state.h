/* The engine's insides, for its own files only. docs/architecture.md explains the passes. */
#pragma once

#include "engine/engine.h"
#include "engine/kernel.h"

enum { STATE_PIECES = 2, STATE_MARKS = 48, STATE_HISTORY = 4096, STATE_COPIES = 3 };

/* ShoalRun and ShoalControl in kernels/engine/common.glsl. */
typedef struct {
    float position[2], before[2], start[2], held[2];
    float eye[3], fov, target[3];
    uint32_t down, pressed;
} input_block;

typedef struct {
    _Alignas(16) double origin_step;
    double origin_time, exact_dt;
    float dt;
    uint32_t seed;
    float cells_per_unit, radius2;
} member_block;

typedef struct {
    uint32_t count, capacity, bucket_mask, stride_y, stride_z, two, half_images, strands, records_each, all_buckets;
    float size[2];
    input_block input;
    struct {
        _Alignas(16) float side[2];
        uint32_t offset;
    } rows[10];
    member_block own; /* On the device, those of the other members follow. */
} run_block;

typedef struct {
    uint32_t living, next_id;
} population;

typedef double measure_totals[MODEL_MAX_MEASURES][4];

typedef struct {
    uint32_t halt, causes;
    float pairs;
    uint32_t tiles_done;
    population populations[2];
    uint32_t stale;
    float drift;
    uint32_t crowded, unused[5];
    uint32_t bad_id[MODEL_MAX_FIELDS + MODEL_MAX_IMAGES];
    measure_totals measures[]; /* For each member. */
} control_block;

/* Which copy holds each part of a state. */
typedef struct {
    uint8_t particles, population, arrays, images[MODEL_MAX_IMAGES];
} copies;

/* One run of a kernel, with the states to return to if it halts. */
typedef struct {
    kernel_id kernel;
    uint32_t offset; /* Of its step in the piece. */
    uint32_t lists_age;
    copies before_step, after;
} launch;

/* Work that went to the device together. */
typedef struct {
    uint32_t steps, fused; /* In all, and in each of its dispatches. */
    uint32_t first_serial; /* That of launches[0]. */
    launch *launches;
    size_t launch_count, launch_room;
    size_t measured;   /* The launches up to the end of its measures; 0 if it has none. */
    size_t timed_from; /* The first launch of its last step. */
    copies end;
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

typedef struct {
    GLuint copies[STATE_COPIES];
    int copy_count;
    uint32_t size[3];
    image_precision precision;
    bool mipmaps;
    bool given; /* The host has written it since the last clear or reset. */
} texture;

/* The input as the next step sees it. Presses last for that step alone. */
typedef struct {
    input_block block;
    bool held[MODEL_KEYS], pressed[MODEL_KEYS], toggled[MODEL_KEYS];
    uint64_t step; /* At which it last changed. */
    bool fresh, shown_fresh;
} input;

struct engine {
    kernel_set kernels;
    model *model;
    run_block run;
    json_t *params;
    input input;
    float max_pairs;
    uint64_t step, measure_every;
    population population; /* After the steps retired. */
    /* An engine that is no troupe is its own one member. The buffers have room for more. */
    engine *members[MODEL_MAX_MEMBERS];
    uint32_t member_count, room;

    /* A pass writes a copy that holds neither the current state nor the one that its step started from. */
    copies now, before_step;
    GLuint states[STATE_COPIES], arrays[STATE_COPIES];
    texture textures[MODEL_MAX_IMAGES];
    GLuint uniforms[SHOAL_RECORDS + 1], bound[SHOAL_BINDINGS], partials;
    GLuint addresses; /* 0 if the device has none. */
    GLuint samplers[FILTER_MIPMAP + 1][2], framebuffer, vertex_array;
    size_t buffer_bytes;
    gl_readback reports, downloads;
    /* With neighbours: whether the counts describe the state, whether it is in sorted order, and whether its slots are
     * listed by rank. */
    bool binned, sorted, indexed;
    bool counted;               /* The counts may not be zero. */
    bool moves[KERNEL_CROWDED]; /* The passes that were taken to leave the particles in place, and didn't. */
    struct {
        uint32_t age, life; /* The passes that they have served, which is 0 if there are none; and that they may. */
        bool crowded;       /* Some would overflow, so they are made for each pass, without a skin. */
    } lists;

    piece pieces[STATE_PIECES]; /* A ring of those in flight. */
    int oldest, in_flight;
    piece *open;          /* The one that passes join. */
    uint32_t offset;      /* The step in it that they belong to. */
    bool timing;          /* Each pass leaves a timestamp. */
    uint32_t serial;      /* Of the latest launch. */
    uint32_t piece_steps; /* For the next piece. */
    uint32_t max_steps;   /* Lowered when a piece has to be run again in smaller parts. */
    double step_seconds, pass_ms[KERNEL_COUNT];

    sample *history; /* A ring of STATE_HISTORY. */
    uint64_t samples;
};

/* engine.c */
void engine_upload_run(engine *e);
/* Runs init for each particle. With `keep_ids`, they are those that the state holds. */
fault *engine_init_particles(engine *e, bool keep_ids);

/* storage.c */
/* `taken` is the memory that the images need. */
fault *storage_create(engine *e, uint64_t count, size_t taken);
/* The size of the control block, with the measures of that many members. */
size_t storage_control_bytes(uint32_t members);
void storage_destroy(engine *e);
/* Binds the buffers that have a binding of their own, if another engine has run since. */
void storage_enter(const engine *e);
/* Binds the copy of the particles that passes read, and the one that they write. */
void storage_bind(const engine *e, int source, int target);
/* The first byte in a copy of its planes of four words, two words or one; the copy's size for `plane` 3. */
size_t storage_plane_start(const engine *e, int plane);
/* The copy that is neither of these. */
uint8_t storage_spare(uint8_t now, uint8_t before_step);
void storage_set_population(engine *e, population p);

/* addresses.c */
GLuint addresses_create(const engine *e);
void addresses_bind(const engine *e, int source, int target);

/* textures.c */
fault *textures_create(engine *e);
void textures_destroy(engine *e);
size_t textures_bytes(const engine *e);
size_t textures_pixels(const texture *t);
/* Gives images the precision that these parameters choose. After a fault nothing has changed. */
fault *textures_configure(engine *e, json_t *params);
/* Zeroes every image, at its declared size. */
fault *textures_clear(engine *e);
/* Binds the current images and arrays for the model's code to read. `pass` is NULL for init and the measures. */
void textures_bind(const engine *e, const model_pass *pass);
void textures_bind_targets(const engine *e, const kernel *k, const copies *targets);
/* Binds an image for blit.comp, to copy the current copy into `target`. */
kernel_call textures_bind_blit(const engine *e, int image, GLuint target, uint32_t flags);
/* Call it after writing an image's current copy. */
void textures_written(const engine *e, int image);
void textures_write(engine *e, int image, const void *values);
/* Into the pixel pack buffer. */
void textures_read(const engine *e, int image, int components);

/* input.c */
void input_configure(engine *e, json_t *settings);
/* Forgets all but what is held now. */
void input_restart(engine *e);
void input_inherit(engine *e, const engine *old);
json_t *input_save(const engine *e);
/* Call it once the step is set. */
void input_load(engine *e, json_t *saved);
/* Gives the device the input for this step, and tells whether the next step's differs. */
bool input_present(engine *e, uint64_t step);

/* piece.c */
/* Starts a piece with the records of `steps` steps. Passes join it until it is ended. */
fault *piece_begin(engine *e, uint32_t steps);
fault *piece_pass(engine *e, kernel_id id, uint32_t threads, kernel_args args);
/* Runs another kernel as a part of the last launch. */
fault *piece_extend(engine *e, kernel_id id, uint32_t threads, kernel_args args);
/* Runs a kernel outside any piece, when idle. It must not halt. */
fault *piece_aside(engine *e, kernel_id id, kernel_call call);
/* Ends a piece that holds no step, and waits for it. */
fault *piece_finish(engine *e, const control_block **report);
/* The most steps that the records allow. */
uint32_t piece_most_steps(const engine *e);

/* halt.c */
void halt_clear(engine *e);
/* Finds the last whole state after a halt in `p`, the oldest piece. Gives NULL if the steps only need another try. */
fault *halt_recover(engine *e, const piece *p, const control_block *report);

/* step.c */
/* Whether several steps can be one dispatch. */
bool step_fuses(const model *m);
/* Adds the open piece's steps from its present offset to before `end`. */
fault *step_run(engine *e, uint32_t end);
/* Adds a pass and its repeats for one record, or fused for those before `end`. */
fault *step_pass(engine *e, const model_pass *pass, uint32_t record, uint32_t end);

/* grid.c */
void grid_lay_out(engine *e, uint32_t buckets);
void grid_set_radius(engine *e, double radius);
/* Call it before a pass bins the particles. */
void grid_start_counting(engine *e);
fault *grid_sort(engine *e);
/* Lists the particles' slots by rank. */
fault *grid_index(engine *e);
/* Notes that the particles have changed. */
void grid_forget(engine *e);

/* lists.c */
/* Readies the lists for a pass. */
fault *lists_refresh(engine *e);
void lists_learn(engine *e, const control_block *report);
/* Whether the lists alone caused a halt, so that the step only needs another try. */
bool lists_recover(engine *e, const launch *halted, const control_block *report);

/* transfer.c */
/* Like engine_write, but a field's list may end early. */
fault *transfer_write_rows(engine *e, const model_item *field, const void *values, size_t rows);

/* measures.c */
/* Adds the passes that measure the state at the start of a piece. */
fault *measures_run(engine *e);
/* Keeps the measures of a report as the sample of the current step. */
void measures_keep(engine *e, const control_block *report);
/* Takes the samples of an engine_history. */
void measures_load(engine *e, json_t *history);
