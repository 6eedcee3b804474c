/* Copies the state to the host, so that another thread can write it while the session steps on. */
#pragma once

#include "formats/table.h"
#include "worker/program.h"

/* Fills an empty table with what a file needs, for options that have passed table_check_options. The id comes first,
 * and then the position. The engine must be idle. */
fault *snapshot_take(program *p, json_t *options, table *t);
/* Adds a copy of one field, image or array. */
fault *snapshot_add(program *p, const model_item *field, table *t);
