/* Runs one model on the current context.
 *
 * Steps go to the device in pieces of a few milliseconds, which engine_submit queues and engine_collect retires.
 * The functions under "When idle" need every piece retired first. */
#pragma once

#include "gpu/device.h"
#include "model/model.h"

typedef struct engine engine;

typedef struct {
    model *model;
    device_limits limits;
    uint64_t count, measure_every; /* The count is ignored for a model without fields. */
    uint32_t seed, size[2];
    uint32_t members; /* The runs that a troupe has room for; otherwise 0. */
} engine_desc;

/* Compiles the model's code, and nothing more. */
fault *engine_check_model(model *m, const device_limits *limits);
/* Call engine_configure next. Destroy *e either way. Another engine may exist beside it, if that is idle. */
fault *engine_create(const engine_desc *desc, engine **e);
/* Frees *e, if any, and nulls it. */
void engine_destroy(engine **e);

/* Whether engine_submit may be called. */
bool engine_has_room(const engine *e);
/* Queues from one to `limit` steps. */
fault *engine_submit(engine *e, uint64_t limit);
/* Retires the pieces that have ended, or with `wait` all of them. A fault says why the run stopped, and leaves the
 * engine idle with a whole state. Pieces may also be dropped without a fault, to be submitted again. */
fault *engine_collect(engine *e, bool wait);
/* Seconds to sleep before the next engine_collect. */
double engine_patience(const engine *e);

/* Steps retired, and those plus the steps queued. */
uint64_t engine_step(const engine *e);
uint64_t engine_queued_step(const engine *e);
double engine_time(const engine *e);
/* The time that a step has or will have, at the present dt. */
double engine_time_at(const engine *e, uint64_t step);
/* The device's time for a step, as last measured. */
double engine_step_seconds(const engine *e);
/* "history" in the stats, of the steps from `first` to before `end`. */
json_t *engine_history(const engine *e, uint64_t first, uint64_t end);
size_t engine_bytes(const engine *e);
/* The points of a stream: the living particles, or the texels of a view of them. */
size_t engine_alive(const engine *e);
/* Whether the compiled code samples this image at all. If not, its file need not exist. */
bool engine_samples(const engine *e, const model_item *image);

/* The sizes of a field, image or array without its components, slowest first: (rows), (height, width) or (depth,
 * height, width). An image's first row is its lowest. */
typedef struct {
    int rank;
    size_t sizes[3];
} engine_shape;

engine_shape engine_shape_of(const engine *e, const model_item *field);
/* What an image holds at present, which a parameter may decide. */
image_precision engine_precision_of(const engine *e, const model_item *image);

/* Storage bindings and texture units from here on are never the engine's. */
enum { ENGINE_FREE_BINDING = 20, ENGINE_FREE_UNIT = MODEL_MAX_IMAGES };

/* GLSL for any stage of another program to read the points. Slots and rows both run up to engine_alive. Rows are in id
 * order, and slots in the order that is fastest to read. It follows `#version 450`, takes uniform locations 0 and 1,
 * and defines uint shoal_slot_of(uint row), shoal_row_of(uint slot) TYPE shoal_field_NAME(uint slot), for each
 * model_point_field; position is a vec3. In a view of texels, shoal_texel_NAME gives all four channels. */
void engine_declare_points(const engine *e, FILE *out);

/* What engine_scan works on: 32-bit counts, and two buffers for the result. */
typedef struct {
    unsigned counts, starts, tiles;
} engine_scan_buffers;

/* The counts that are scanned are a multiple of this. Starts take as many words, and tiles 2 for each tile and 2 more.
 */
enum { ENGINE_SCAN_TILE = 4096 };

/* GLSL to follow engine_declare_points. It defines uint shoal_start(uint i), the sum of the counts before number i, for
 * a program that binds the starts and the tiles here. */
void engine_declare_scan(FILE *out, int starts_binding, int tiles_binding);

/* When idle */

/* Makes it like a new engine with another seed. Call engine_configure next. */
void engine_recycle(engine *e, uint32_t seed);
/* Takes "params", "dt", "max_pairs", "camera", "pointer" and "keys" from checked settings. Call it for each change to
 * one of them, because it notices presses. After a fault nothing has changed. */
fault *engine_configure(engine *e, json_t *settings);
/* A reset is: engine_clear; engine_write for each image's file; engine_reset; engine_write for uploads; engine_render.
 */
fault *engine_clear(engine *e);
/* Between engine_clear and engine_reset: has a population start with this many, at most the count. */
void engine_set_living(engine *e, size_t living);
/* Runs the init functions, except those of images that have been written since engine_clear. */
fault *engine_reset(engine *e);
/* In place of engine_reset: takes the step, time, input and measures' history of `old`, which is left as it is, and
 * each field, image and array that both models have alike. The names of the others, which come from init, are added to
 * the array `renewed`. */
fault *engine_inherit(engine *e, engine *old, json_t *renewed);
/* Like engine_inherit for an engine of the same model, but with this many particles that come from init. */
fault *engine_repopulate(engine *e, engine *old, size_t living);
/* What a checkpoint needs besides the settings and the values. */
json_t *engine_save(const engine *e);
/* To go on from that, which is checked: engine_clear; engine_resume; engine_write for everything; engine_finish_resume.
 */
fault *engine_resume(engine *e, json_t *saved);
void engine_finish_resume(engine *e, json_t *saved);
/* Runs the render passes, if there are any. Steps do that themselves. It may fail with loop_cut. */
fault *engine_render(engine *e);
/* Fails with not_finite if the state holds such a value. */
fault *engine_verify(engine *e);

/* Gives an image that no pass writes another shape of the same rank, and zeroes it. After a fault it is as before. */
fault *engine_reshape(engine *e, const model_item *image, engine_shape shape);
/* Replaces a field, image or array with 32-bit values of its present shape. Rows of particles are in id order. */
fault *engine_write(engine *e, const model_item *field, const void *values);
/* The values of a field, image or array, as engine_write takes them. They last until the next call. */
fault *engine_read(engine *e, const model_item *field, const void **values);
/* The texture that holds an image now. */
unsigned engine_texture(engine *e, const model_item *image);
/* Readies the state for a program that starts with engine_declare_points. Rows need `by_row`, which costs a pass if the
 * model has neighbours. */
fault *engine_bind_points(engine *e, bool by_row);
/* Queues the sums of the counts in that many tiles. */
fault *engine_scan(engine *e, engine_scan_buffers buffers, uint32_t tiles);
/* An engine_history of the present state alone. */
fault *engine_measure(engine *e, json_t **history);
/* The body of GET .../stats. */
fault *engine_stats(engine *e, json_t **stats);

/* A troupe is an engine that steps other engines' runs together, each with the bits that it would have alone. It takes
 * only the calls that submit, collect and count steps. After a fault, it stands before the step that one of them would
 * stop at, or that they can't take together. */

size_t engine_most_members(const engine *e);
/* Whether two engines can be in one troupe now. */
bool engine_keeps_step(const engine *a, const engine *b);
/* *troupe is NULL or an earlier troupe, which may be replaced. The members take no call until engine_part. */
fault *engine_join(engine **troupe, engine *const *members, size_t count);
/* Gives the members their states and steps. */
void engine_part(engine *troupe);
