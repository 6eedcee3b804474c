/* The further fields of a frame, as proto/stream.md gives them. */
#pragma once

#include "base/blob.h"
#include "model/type.h"

/* Appends a field's values for `count` points, padded to 4 bytes, and adds what decoding needs to its entry in the
 * frame's header. `bits` is 32 or 8, and applies only to floats. */
fault *fields_write(blob *out, type t, int bits, const void *values, size_t count, json_t *entry);
