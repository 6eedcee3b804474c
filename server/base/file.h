/* Files and folders. Faults name the path. Any thread may call these. */
#pragma once

#include "base/blob.h"

/* A file that appears under its name whole, or not at all. Start with zeros. */
typedef struct {
    blob *blob; /* To append to. */
    char *path, *temporary;
} file_draft;

#define AUTO_DRAFT __attribute__((cleanup(file_drop_draft)))

typedef enum { FILE_SHARED = 0666, FILE_PRIVATE = 0600 } file_mode;

/* The draft lies beside the path, under a name that starts with a dot and ends in ".part". */
fault *file_start_draft(const char *path, file_mode mode, file_draft *draft);
/* Renames it. With `durable`, it and its name have then reached the disk. */
fault *file_finish_draft(file_draft *draft, bool durable);
/* Frees it, and removes it unless it was finished. */
void file_drop_draft(file_draft *draft);
/* Removes the drafts that a killed process has left in a folder. */
void file_sweep_drafts(const char *folder);
/* Writes and finishes a durable draft. */
fault *file_write(const char *path, file_mode mode, const void *bytes, size_t size);

/* Fails if that many more bytes would leave the folder's disk without a reserve: 256 MiB, or 1% if that is less. */
fault *file_check_room(const char *folder, size_t bytes);

bool file_exists(const char *path);
/* Reads at most `limit` bytes, and adds a NUL. A longer file is refused. The caller frees *data. */
fault *file_read(const char *path, size_t limit, char **data, size_t *size);
/* Waits until a file, or the names in a folder, have reached the disk. */
fault *file_sync(const char *path);
/* Makes the folder and its missing parents. */
fault *file_make_folder(const char *path, file_mode mode);
/* The names in a folder that don't start with a dot, with numbers in their natural order. Empty if it is missing. */
json_t *file_list(const char *folder);
/* Removes a file, or a folder with all that it holds. It follows no link. */
void file_remove(const char *path);
/* The fault for errno after a failed write. */
fault *file_fault(const char *verb, const char *path) __attribute__((returns_nonnull));
