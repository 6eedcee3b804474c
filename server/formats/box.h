/* Lays the levels of a quantised format over the bulk of the points. Those that no level is near escape. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BOX_SAMPLES = 2048, BOX_MAX_SPANS = 16 };

/* It holds x if t = (x - origin) * per_unit + 0.5 is at least 0 and under `levels`. The level is first + floor(t). */
typedef struct {
    float origin, per_unit, levels, first;
} box_span;

typedef struct {
    box_span spans[3][BOX_MAX_SPANS];
    uint32_t span_counts[3];
} box;

/* Looks at no more than BOX_SAMPLES of the points. Without `split`, each axis has one span. */
box box_fit(const float *xyz, size_t count, uint32_t levels, bool split);
/* The furthest that a coordinate in a span is from its level. */
double box_error(const box *b);
