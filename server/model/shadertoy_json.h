#pragma once

#include "model/model.h"

/* Reads m->file as what Shadertoy's API answers or its editor exports. */
fault *shadertoy_json_read(model *m);
