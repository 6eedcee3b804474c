/* Positions in the stream formats of proto/stream.md. */
#pragma once

#include "base/blob.h"
#include "model/model.h"

#define POINTS_FORMATS "f32 u16"

/* Fails with no_field if the model has no points. */
fault *points_check(const model *m);
/* Appends `count` points in one of POINTS_FORMATS, padded to 4 bytes, and adds what decoding needs to
 * the frame's header. The payload starts where `out` ends. */
fault *points_write(blob *out, const char *format, const float *xyz, size_t count, json_t *header);
