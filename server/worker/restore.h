/* Reads a checkpoint. */
#pragma once

#include "worker/runner.h"

/* Gives what docs/architecture.md lists for `inspect`, and the model file. It needs no device. */
fault *restore_inspect(blob *file, json_t **result, blob **source);
/* Also puts the checkpoint in the place of the program, paused, and adds "exact". With a `folder`, the checkpoint's
 * recording goes on there. The engine must be idle. After a fault nothing has changed. */
fault *restore_run(runner *r, blob *file, const char *folder, json_t **result, blob **source);
