#pragma once

#include "worker/runner.h"

/* The one way that anything changes a session: an object with settings, with "reset": true, or with "upload":
 * {"field"}, "state": {options} or "source": {} and their `file`. It applies whole between two steps. It is then
 * stamped with "step", a new "count", and the list "from_init" for a state or "renewed" for source. The engine must be
 * idle. */
fault *change_apply(runner *r, json_t *change, blob *file);
