/* Runs one model on the current context. It lasts as long as its process.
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
    uint64_t count, measure_every;
    uint32_t seed;
} engine_desc;

/* Compiles the model's code, and nothing more. */
fault *engine_check_model(model *m, const device_limits *limits);
/* Call engine_configure and engine_reset next. */
fault *engine_create(const engine_desc *desc, engine **e);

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
size_t engine_bytes(const engine *e);

/* When idle */

/* Takes "params", "dt" and "max_pairs" from checked settings. */
void engine_configure(engine *e, json_t *settings);
/* Goes to step 0 and runs the model's init. */
fault *engine_reset(engine *e);
/* Fails with not_finite if the state holds such a value. */
fault *engine_verify(engine *e);
/* Replaces a field with values in id order. */
fault *engine_write(engine *e, const model_item *field, const void *values);
/* Lists fields in id order, one after the other, taking one particle of each `run` ids. *data lasts until the next
 * call. */
fault *engine_read(engine *e, const model_item *const *fields, size_t field_count, uint32_t run, const void **data);
/* The body of GET .../stats. */
fault *engine_stats(engine *e, json_t **stats);
