#pragma once

#include "worker/runner.h"

/* The one way that anything changes a session: an object with checked settings, "reset": true, or "upload": {"field"}
 * with the NPY file in *file, which this may take. It applies whole between two steps, and is then stamped with "step"
 * and the upload's "hash". The engine must be idle. */
fault *change_apply(runner *r, json_t *change, blob **file);
