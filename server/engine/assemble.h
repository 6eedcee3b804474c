#pragma once

#include "engine/kernel.h"

/* A kernel's whole GLSL, for the caller to free. Nothing in it depends on the count, the size or parameter values, so
 * the driver's cache serves every session of a model. */
char *assemble_kernel(const kernel_set *set, const kernel *k);
/* What engine_declare_points gives. */
void assemble_points(FILE *out, const kernel_set *set);
