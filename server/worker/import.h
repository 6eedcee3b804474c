/* Loads a user's file of a whole state. */
#pragma once

#include "worker/program.h"

/* Builds *next, which starts as zeros, from `old` and a mapped file, and leaves `old` as it is. The fields that come
 * from init are added to the list. The engine must be idle. */
fault *import_state(program *next, program *old, const blob *file, json_t *options, json_t *from_init);
