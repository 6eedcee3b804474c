/* The sections of a header that map names to declarations, and references to those names. */
#pragma once

#include "model/model.h"

#define ITEMS_EACH(item, items) \
    for (const model_item *(item) = (items).at; (item) < (items).at + (items).count; (item)++)

typedef fault *items_reader(model *m, json_t *declaration, const char *path, model_item *item);

/* Reads a section, which may be NULL, of at most `limit` entries. */
fault *items_read(model *m, json_t *section, const char *path, int limit, items_reader *read, model_items *items);
/* Finds the item that the value at `path` names. `noun` says what it should be. */
fault *items_named(const model_items *items, const char *name, const char *path, const char *noun,
                   const model_item **item);
/* Checks a value that meets the rule, or that names a parameter of this type. The parameter's range is narrowed to the
 * rule's. */
fault *items_value_or_param(model *m, json_t *value, const char *path, const char *glsl, check_rule rule);
/* Adds each item's name to an object, for fault_suggest. */
void items_list_names(const model_items *items, json_t *names);
/* The place of a checked word among choices with spaces between. 0 for NULL. */
int items_choice(const char *word, const char *choices);
