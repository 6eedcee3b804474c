/* Parameter values: a flat JSON object in the API, and a std140 block in shaders. */
#pragma once

#include "model/model.h"

/* Each element of a list has a slot of this size. The list's length follows it. */
enum { PARAMS_SLOT = 16 };

/* Checks the declared defaults, and gives each parameter its offset. */
fault *params_lay_out(model *m);
/* A new object with every default. */
json_t *params_defaults(const model *m);
/* Checks an object that holds any of the parameters. */
fault *params_check(const model *m, json_t *values);
/* Writes checked values of all parameters into a zeroed block of m->params_bytes. */
void params_pack(const model *m, json_t *values, void *block);
/* A number from the header, or the value of the parameter that it names instead. */
double params_resolve(json_t *number, json_t *values);
