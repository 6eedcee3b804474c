/* The layout of the format that proto/packed.md gives. server/pack fills it. */
#pragma once

#include "base/fault.h"
#include "formats/box.h"

enum { PACKED_MIN_BITS = 8, PACKED_DEFAULT_BITS = 12, PACKED_MAX_BITS = 16 };

typedef struct {
    box box;
    uint32_t bits, cell_bits[3];
    uint32_t cells, remainder_bits; /* For all axes together. */
    size_t sorted, escapes;
} packed_layout;

/* The smallest layout for `count` points, without its box, and with none of them escaped. */
packed_layout packed_plan(size_t count, uint32_t bits);
/* The payload is the cells, the remainders and the escapes, in that order. */
size_t packed_escapes_offset(const packed_layout *l);
/* Adds what decoding needs to the frame's header. */
void packed_describe(const packed_layout *l, json_t *header);
