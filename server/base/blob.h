/* Bytes in shared memory or in a file, which pass between processes as a descriptor. */
#pragma once

#include "base/fault.h"

typedef struct {
    int fd;
    size_t size; /* Where blob_append writes next. After blob_map, the length of `data`. */
    char *data;
    size_t mapped;
} blob;

#define AUTO_BLOB __attribute__((cleanup(blob_free)))

/* An empty blob. It can grow but never shrink, so another process can't pull mapped pages away. */
fault *blob_create(blob **b);
/* A regular file, for reading only. */
fault *blob_open(const char *path, blob **b);
/* Takes over the descriptor of a blob from any process. Gives NULL for -1. */
blob *blob_adopt(int fd);
/* Where a disk is full, the fault is `storage`. */
fault *blob_append(blob *b, const void *bytes, size_t size);
/* Creates a blob that holds a copy of these bytes. */
fault *blob_from(const void *bytes, size_t size, blob **b);
/* Another handle on the same bytes, which is not mapped. It fails for NULL, such as a missing attachment. */
fault *blob_share(const blob *b, blob **shared);
/* Sets `data` and `size` to all that has been written, by any process. */
fault *blob_map(blob *b);
/* Whether blob_create has made it. */
bool blob_is_in_memory(const blob *b);
/* Lets go of the mapped pages, which come back when they are read. */
void blob_rest(const blob *b);
/* Frees *b, if any, and nulls it. */
void blob_free(blob **b);
