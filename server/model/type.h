/* The GLSL types and names that a header may declare. */
#pragma once

#include "base/check.h"

typedef enum { SCALAR_FLOAT, SCALAR_INT, SCALAR_UINT, SCALAR_BOOL } scalar;

typedef struct {
    const char *glsl; /* Of one element, as in "vec3". */
    scalar scalar;
    int components;
    int length; /* Of an array; 0 if it is none. */
} type;

/* What a declaration may be besides a scalar or a vector of numbers. */
typedef struct {
    bool bools;
    int longest; /* Array; 0 for none. */
} type_choice;

/* Reads a type such as "vec3". */
fault *type_parse(json_t *text, const char *path, type_choice allowed, type *t);
type type_of_floats(int components);
/* The rule that one element of the type meets, over the type's whole range. */
check_rule type_rule(type t);
/* Refuses a name that can't be a member of a GLSL struct. */
fault *type_check_identifier(const char *name, const char *path);
