/* Small files. Faults name the path. */
#pragma once

#include "base/fault.h"

bool file_exists(const char *path);
/* Reads at most `limit` bytes, and adds a NUL. A longer file is refused. The caller frees *data. */
fault *file_read(const char *path, size_t limit, char **data, size_t *size);
/* Replaces the file atomically with one that only its owner can read. */
fault *file_write_private(const char *path, const char *text);
/* Makes the folder and its missing parents, for their owner alone. */
fault *file_make_private_folder(const char *path);
