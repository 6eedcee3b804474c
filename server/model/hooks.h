#pragma once

#include "model/model.h"

/* Sets m->hooks if the code defines any draw hook: those functions as GLSL ES, with all that they need. */
fault *hooks_extract(model *m);
bool hooks_define(const model *m, const char *function);
