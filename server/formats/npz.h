/* The ZIP archive around NumPy files. Any thread may use an archive of its own. Faults in reading are bad_archive. */
#pragma once

#include "base/blob.h"

typedef struct npz npz;

#define AUTO_NPZ __attribute__((cleanup(npz_close)))

bool npz_recognises(const char *file, size_t size);
/* Opens a file, which must outlast *z. Close *z either way. */
fault *npz_open(const char *file, size_t size, npz **z);
size_t npz_count(const npz *z);
/* With its ".npy", if it has one. */
const char *npz_name(const npz *z, size_t index);
/* False if there is no member of this name. */
bool npz_find(const npz *z, const char *name, size_t *index);
/* Unpacks a member of at most `limit` bytes, and checks its checksum. The caller frees *data, also after a fault. */
fault *npz_read(npz *z, size_t index, size_t limit, char **data, size_t *size);
/* Like npz_read, but *data points into the file if the member isn't compressed, and else to *unpacked, which the caller
 * frees. */
fault *npz_view(npz *z, size_t index, size_t limit, const char **data, char **unpacked);
/* Unpacks as much of a member's start as there is room for, and gives the size of the whole. */
fault *npz_peek(npz *z, size_t index, char *start, size_t room, size_t *size);

/* Starts an archive in an empty blob. Close *z either way. */
fault *npz_create(blob *out, npz **z);
/* Adds NAME.npy. It takes over the header, from npy_header. The values must last until npz_finish. */
fault *npz_add(npz *z, const char *name, char *header, const void *values, size_t size);
/* The same for values that nobody reads again, whose memory goes back to the system as they are written. */
fault *npz_spend(npz *z, const char *name, char *header, void *values, size_t size);
/* Writes it, uncompressed. The same members always give the same bytes. */
fault *npz_finish(npz *z);

/* Frees *z, if any, and nulls it. */
void npz_close(npz **z);
