#pragma once

#include "model/model.h"
#include "model/source.h"

#define FUNCTIONS_PREPARE ((source_function){"void", "prepare", "inout PerStep v"})

/* Checks that the code defines the functions that the header calls for, and notes what they use. */
fault *functions_check(model *m);
/* GLSL that calls a pass's functions, for outline_reach. The caller frees it. */
char *functions_of_pass(const model_pass *pass);
