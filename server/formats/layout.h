/* The form that a file must have to fill a field, an image or an array. */
#pragma once

#include "formats/binary.h"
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

/* The kind of the engine's words, as a binary_type names it. */
static inline char layout_kind(const layout *l) {
    return (const char[]){[SCALAR_FLOAT] = 'f', [SCALAR_INT] = 'i', [SCALAR_UINT] = 'u'}[l->field->type.scalar];
}

/* Whether numbers of this type are the engine's words. */
static inline bool layout_is_native(const layout *l, binary_type t) {
    return t.kind == layout_kind(l) && t.size == 4 && !t.big_endian;
}
