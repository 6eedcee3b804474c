/* Which of a model's top-level declarations use which. It lets one file hold code for several kinds of shader.
 *
 * A set of uses is a JSON object whose keys have the forms "name", "name(" for a call, and "name.member". */
#pragma once

#include "base/json.h"

/* With a global's name behind it, this names the function that gives the global its starting value. */
#define OUTLINE_START "shoal_start_"

typedef struct outline outline;

/* The code must have no comments, and outlive the outline. */
outline *outline_create(const char *code);
void outline_free(outline *o);

/* The uses in `roots`, which is GLSL, and in every declaration that it leads to. */
json_t *outline_reach(const outline *o, const char *roots);
/* These give the code, line for line, for the caller to free. */
/* With only the reached declarations. */
char *outline_keep(const outline *o, json_t *reached);
/* Without the declarations that lead to a banned use and are not reached. */
char *outline_drop(const outline *o, json_t *reached, json_t *banned);
/* An object whose keys are the names of the functions. */
json_t *outline_functions(const outline *o);
/* Writes `void shoal_begin()`, which starts the reached globals in their order. */
void outline_write_begin(const outline *o, json_t *reached, FILE *out);
/* Writes an #undef for each macro, so that none reaches the code that follows. */
void outline_undefine_macros(const outline *o, FILE *out);
/* The name in the last definition of a function, or NULL. */
const char *outline_find_function(const outline *o, const char *function);
/* The line that defines a function, or 0. */
int outline_line_of(const outline *o, const char *function);
/* The first of the uses in `wanted` that the text from `start` to `end` has, or NULL. */
const char *outline_find_use(const char *start, const char *end, json_t *wanted);
