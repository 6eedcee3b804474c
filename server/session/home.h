/* The daemon's state folder. docs/saving.md lists what it holds. */
#pragma once

#include "base/fault.h"

/* Makes it if need be, and locks it for as long as the process lives. */
fault *home_open(const char *folder);
/* The absolute path of something in it. The caller frees it. */
char *home_path(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
