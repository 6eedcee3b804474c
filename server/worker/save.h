/* Writes the state as a file on another thread, and then answers the request, with the file attached. The engine must
 * be idle. */
#pragma once

#include "worker/runner.h"

/* In the request's "format", with its TABLE_WRITE_RULES. */
fault *save_state(runner *r, json_t *request);
/* Into *into, which it takes, or without one into shared memory. The request may have a "note" to keep, and with
 * "resumable" the checkpoint holds the recording's progress. */
fault *save_checkpoint(runner *r, json_t *request, blob **into);
