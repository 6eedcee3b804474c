/* A field, image or array as a NumPy file. */
#pragma once

#include "base/blob.h"
#include "formats/layout.h"

/* Of the files that are written here. */
enum { NPY_HEADER_SIZE = 128 };

bool npy_recognises(const char *file, size_t size);
/* The start of a file of 32-bit values, or of a list of uint8. The caller frees it. */
char *npy_header(const layout *l);
char *npy_bytes_header(size_t size);
/* Appends a file of these 32-bit values. */
fault *npy_write(blob *out, const layout *l, const void *values);
/* Checks the dtype, shape and size of a file from its first `length` bytes, which hold its header. */
fault *npy_check_header(const char *start, size_t length, size_t size, layout l);
/* Reads a file as 32-bit values. *values points into `file` if that holds them as they are, and else to *converted,
 * which the caller frees. */
fault *npy_read(const char *file, size_t size, layout *l, const void **values, void **converted);
/* Finds the values of a file such as npy_write makes, and lets NaN and infinity through. */
fault *npy_read_exact(const char *file, size_t size, layout *l, const void **values);
/* Finds the bytes that follow an npy_bytes_header. */
fault *npy_read_bytes(const char *file, size_t size, const char **bytes, size_t *length);
