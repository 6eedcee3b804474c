/* Makes the stream's frames of points. The device picks them, and for `packed` also sorts and encodes them. */
#pragma once

#include "base/blob.h"
#include "engine/engine.h"

typedef struct packer packer;

/* For a model with a position. It compiles and allocates when first used, and must not outlive the engine. */
packer *pack_create(engine *e, const model *m, const device_limits *limits);
/* Frees *p, if any, and nulls it. */
void pack_destroy(packer **p);

/* Downloads a frame in the form that a stream's options give, and tells how many points it has. `capacity` is the
 * session's count. The engine must be idle. */
fault *pack_read(packer *p, json_t *form, size_t capacity, size_t *count);
/* Appends the payload of the frame just read, and describes it in the header. The engine may be running again. */
fault *pack_write(const packer *p, json_t *form, blob *out, json_t *header);
/* The device's milliseconds for the latest frame in each format so far. `p` may be NULL. */
json_t *pack_timings(const packer *p);
