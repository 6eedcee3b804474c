/* The daemon's state folder. docs/saving.md lists what it holds. */
#pragma once

#include "base/file.h"

#include <stdint.h>

/* Makes it if need be, and locks it for as long as the process lives. The event loop then collects the pool's jobs. */
fault *home_open(const char *folder);
/* The absolute path of something in it. The caller frees it. */
char *home_path(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
/* One more than the largest number that a name in this part of it starts with, or that this has given for it. */
uint64_t home_next_number(const char *part);
/* Takes a folder in it out of sight at once, and removes it on another thread. */
fault *home_discard(const char *path);
/* Calls `load` for each name in a part of it. What that fails on is logged, and left as it is. */
void home_load_each(const char *part, fault *(*load)(const char *name));
/* These two take effect at once, and reach the disk within a second. */
fault *home_publish(file_draft *draft);
fault *home_remove(const char *part, const char *name);
/* As file_check_room does. */
fault *home_check_room(size_t bytes);
