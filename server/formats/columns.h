/* The names that the components of fields have as a file's columns. docs/data.md lists them. */
#pragma once

#include "model/model.h"

enum { COLUMNS_NAME = 80 };

typedef struct {
    char text[COLUMNS_NAME];
} columns_name;

/* The name that is written. No two in a model are the same. */
columns_name columns_name_of(const model *m, const model_item *field, int component);
/* A name in lower case, without its punctuation and without a unit in brackets. */
columns_name columns_simplify(const char *name);
/* Finds the field and the component that a column's name stands for, in any usual spelling. Components that go by
 * number count from `base`. The component is -1 for the name of a whole vector. NULL if none fits, or several do. */
const model_item *columns_find(const model *m, const char *name, int base, int *component);
/* A new list of strings, from such a list or from a string with commas between them. NULL for any other value. */
json_t *columns_split(json_t *value);
