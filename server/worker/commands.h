/* What a worker does for each request. docs/architecture.md lists them. */
#pragma once

#include "worker/runner.h"

typedef struct {
    json_t *request;
    blob *attached; /* The command may take it. */
    json_t *result;
    blob *reply;
    bool deferred; /* A step call has started, and is answered when it ends. */
} command;

fault *commands_run(runner *r, command *c);
