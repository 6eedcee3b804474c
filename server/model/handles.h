/* The view's "handles": the parameters that a viewer can drag. */
#pragma once

#include "model/model.h"

/* `handles` may be NULL. */
fault *handles_check(const model *m, json_t *handles);
