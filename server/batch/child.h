/* The daemon's end of a `shoal run` process, which dies with the daemon. */
#pragma once

#include "base/fault.h"

/* `shoal run` exits with this plus the number of the signal that has stopped it. */
enum { CHILD_SIGNALLED = 128 };

typedef struct child child;

typedef struct {
    void (*message)(void *context, json_t *message);
    void (*ended)(void *context, int status); /* As from waitpid. By then the child is freed. */
    void *context;
} child_events;

/* `arguments` follow "shoal run", and end with NULL. */
fault *child_start(char *const *arguments, child_events events, child **c);
/* Asks it to write its checkpoints and end, and kills it if that takes too long. */
void child_stop(child *c);
void child_kill(child *c);
