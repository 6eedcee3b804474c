/* A field, image or array as a NumPy file. */
#pragma once

#include "base/blob.h"
#include "formats/layout.h"

bool npy_recognises(const char *file, size_t size);
/* Appends a file of these 32-bit values. */
fault *npy_write(blob *out, const layout *l, const void *values);
/* Reads a file as 32-bit values. *values points into `file` if that holds them as they are, and else to *converted,
 * which the caller frees. */
fault *npy_read(const char *file, size_t size, layout *l, const void **values, void **converted);
