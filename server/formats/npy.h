/* One field as a NumPy array file. */
#pragma once

#include "base/blob.h"
#include "model/model.h"

/* Appends a file of `count` rows of the field's 32-bit values. */
fault *npy_write(blob *out, const model_item *field, size_t count, const void *values);
/* Reads a file of `count` rows as the field's 32-bit values. *values points into `file` if that holds them as they are,
 * and else to *converted, which the caller frees. */
fault *npy_read(const char *file, size_t size, const model_item *field, size_t count, const void **values,
                void **converted);
