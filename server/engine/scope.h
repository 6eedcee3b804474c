/* One file holds the code of every kernel, but each kernel offers only some of the format's functions. */
#pragma once

#include "engine/kernel.h"

/* The model's code, without what this kernel neither needs nor could compile. The caller frees it. */
char *scope_code(const model *m, const kernel *k);
/* Defines shoal_begin, which starts the global variables that this kernel uses. */
void scope_write_begin(FILE *out, const model *m, const kernel *k);
/* These take over a compiler's diagnostics, and reword those that come from using something in the wrong place. */
fault *scope_explain(const model *m, const kernel *k, fault *f);
fault *scope_explain_hooks(fault *f);
