/* The form that a file must have to fill a field, an image or an array. */
#pragma once

#include "model/model.h"

typedef struct {
    const model_item *field;
    int rank;
    size_t sizes[3]; /* Slowest first, and without the components. */
    bool any_size;   /* Of an image: a reader sets `sizes` from the file. */
    image_precision precision;
} layout;

static inline size_t layout_values(const layout *l) {
    size_t values = (size_t)l->field->type.components;
    for (int axis = 0; axis < l->rank; axis++) values *= l->sizes[axis];
    return values;
}
