#pragma once

#include "engine/kernel.h"

/* The functions through which a kernel calls the model's. They follow the model's code. */
void glue_write(FILE *out, const model *m, kernel_id id, const kernel *k);
