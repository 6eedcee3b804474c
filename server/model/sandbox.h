#pragma once

#include "model/model.h"

/* Reads m->file as a GLSL Sandbox shader, in which `names` counts the names. After a fault, `m` is as before. */
fault *sandbox_read(model *m, const json_t *names);
