/* How particles are coloured: as the header's view says, or as a picture's options choose in its place. */
#pragma once

#include "model/model.h"

#include <float.h>

// clang-format off
#define PAINT_RULES                                                             \
    {"color", .kind = CHECK_STRING},                                            \
    {"colormap", CHECK_STRING, .choices = "viridis ember ice direction rgb"},   \
    {"range", CHECK_NUMBER, .min = -FLT_MAX, .max = FLT_MAX, .components = 2}
// clang-format on

/* In the order of shoal_map in kernels/draw/color.glsl. */
typedef enum { PAINT_RAMP, PAINT_DIRECTION, PAINT_RGB } paint_kind;

/* It borrows from the model and the options. */
typedef struct {
    bool chosen;             /* By the options. It then overrides the colours of the draw hooks. */
    const model_item *field; /* NULL for plain particles. */
    int component;           /* That a ramp shows; -1 for a vector's length. */
    paint_kind kind;
    const char *map;
    json_t *range; /* NULL for a fitted one. */
} paint;

/* For options that have passed PAINT_RULES, or NULL for the header's own. `path` is that of the options. */
fault *paint_read(const model *m, json_t *options, const char *path, paint *p);
/* How many components of a point's field are drawn. */
int paint_components(const model *m, const model_item *field);
