#pragma once

#include "worker/runner.h"

/* The one way that anything changes a session: an object with settings, with "reset": true, or with "upload": {"field"}
 * or "source": {} and their `file`. It applies whole between two steps, and is then stamped with "step", the file's
 * "hash", and for source the list "renewed". The engine must be idle. */
fault *change_apply(runner *r, json_t *change, blob *file);
