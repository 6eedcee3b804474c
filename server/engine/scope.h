/* One file holds the code of every kernel, but each kernel offers only some of the format's functions. */
#pragma once

#include "engine/kernel.h"

/* The uses that this kernel's functions lead to. */
json_t *scope_reach(const model *m, const kernel *k);
/* The model's code, without what this kernel neither needs nor could compile. The caller frees it. */
char *scope_code(const model *m, const kernel *k, json_t *reached);
/* These take over a compiler's diagnostics, and reword those that come from using something in the wrong place. */
fault *scope_explain(const model *m, const kernel *k, fault *f);
fault *scope_explain_hooks(fault *f);
