/* Positions in the stream formats of proto/stream.md. */
#pragma once

#include "base/blob.h"

#define POINTS_FORMATS "f32 u16"

/* Appends `count` points in one of POINTS_FORMATS, padded to 4 bytes, and adds what decoding needs to
 * the frame's header. The payload starts where `out` ends. */
fault *points_write(blob *out, const char *format, const float *xyz, size_t count, json_t *header);
