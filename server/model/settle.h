#pragma once

#include "model/model.h"

/* Puts m->code into the form that the engine relies on, line for line: macros expanded, dead branches gone, variables
 * starting at zero, and each global's start in a function of its own. It also sets m->macros.
 *
 * Code that needs the driver's own preprocessor stays as it is. */
fault *settle_code(model *m);
