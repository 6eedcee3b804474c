/* Shaders that were written for Shadertoy or GLSL Sandbox. docs/shadertoy.md says what they may use. */
#pragma once

#include "model/model.h"

/* Whether the file is JSON, or has no header and speaks of one of the sites' entry points. */
bool foreign_recognise(const char *file);
/* Makes the header and the passes from m->file. */
fault *foreign_parse(model *m);
/* Gives a pass's compile diagnostics the user's own lines and names. It takes over `f`. */
fault *foreign_place(const model *m, const model_pass *pass, fault *f);
