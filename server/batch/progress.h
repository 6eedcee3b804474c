/* Tells how a job is going: with a bar on a terminal, in sparse lines elsewhere, or in messages to a daemon. */
#pragma once

#include "base/fault.h"

#define PROGRESS_SECONDS 0.2

typedef struct {
    size_t total, done, failed; /* Runs. */
    double work;                /* Of all of them, in any unit. */
    double earlier;             /* What had been done before this process came to it. */
    double fresh;               /* What it has done since. */
    fault *failure;             /* Of the first run that failed. */
} progress;

/* With `managed`, it reports to the daemon at CHANNEL_WORKER_FD. */
void progress_start(bool managed);
/* Call it every PROGRESS_SECONDS, and at the end with `last`. */
void progress_show(const progress *p, bool last);
/* Prints a line of its own. */
void progress_say(const char *format, ...) PRINTF_LIKE(1);
