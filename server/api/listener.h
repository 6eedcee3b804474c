#pragma once

#include "base/fault.h"

typedef struct {
    int fd;
    char *authority; /* The numeric HOST:PORT that it is bound to. The caller frees it. */
} listener;

/* Listens on HOST:PORT. With `loopback_only`, any other address is refused. */
fault *listener_open(const char *address, bool loopback_only, listener *l);
