#pragma once

#include "base/memory.h"

/* Writes one time-stamped line to standard error. */
void log_line(const char *format, ...) PRINTF_LIKE(1);
