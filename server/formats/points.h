/* Positions in the stream formats of proto/stream.md. */
#pragma once

#include "base/blob.h"
#include "model/model.h"

#define POINTS_FORMATS "f32 u16 packed"

/* Fails with no_field if the model has no points, and with bad_value if the format doesn't suit them. */
fault *points_check(const model *m, const char *format);
/* Appends `count` points as f32 or u16, padded to 4 bytes, and adds what decoding needs to
 * the frame's header. The payload starts where `out` ends. */
fault *points_write(blob *out, const char *format, const float *xyz, size_t count, json_t *header);
