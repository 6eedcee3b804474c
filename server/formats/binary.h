/* The numbers of binary files, in any width and byte order. */
#pragma once

#include "base/check.h"

#include <endian.h>
#include <math.h>
#include <string.h>

typedef struct {
    char kind; /* As in NumPy: f, i, u or b. */
    size_t size;
    bool big_endian;
} binary_type;

static inline double binary_half(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double magnitude = exponent == 31 ? INFINITY
                       : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                      : ldexp(fraction, -24);
    return bits & 0x8000 ? -magnitude : magnitude;
}

static inline double binary_load_sized(const char *at, binary_type t, size_t size) {
    union {
        uint64_t bits;
        double f8;
        float f4;
    } item = {0};
    memcpy(&item.bits, at, size);
    unsigned spare_bits = 64 - 8 * (unsigned)size;
    if (t.big_endian) item.bits = be64toh(item.bits) >> spare_bits;
    if (t.kind == 'f') return size == 8 ? item.f8 : size == 4 ? item.f4 : binary_half(item.bits);
    return t.kind == 'i' ? (double)((int64_t)(item.bits << spare_bits) >> spare_bits) : (double)item.bits;
}

/* Constant sizes let the compiler make single loads. */
static inline double binary_load(const char *at, binary_type t) {
    return t.size == 4   ? binary_load_sized(at, t, 4)
           : t.size == 8 ? binary_load_sized(at, t, 8)
           : t.size == 2 ? binary_load_sized(at, t, 2)
                         : binary_load_sized(at, t, 1);
}

/* Makes the engine's word of a value, or gives false if that breaks the rule. */
static inline bool binary_store(double value, const check_rule *rule, uint32_t *word) {
    if (rule->kind == CHECK_WHOLE) {
        if (!(value >= rule->min && value <= rule->max)) return false;
        *word = (uint32_t)(int64_t)value;
        return value == (double)(int64_t)value;
    }
    float rounded = (float)value;
    memcpy(word, &rounded, sizeof *word);
    return rounded >= rule->min && rounded <= rule->max;
}

/* Whether these floats, which need not be aligned, all lie in the rule's range. */
static inline bool binary_floats_fit(const char *at, size_t count, const check_rule *rule) {
    const float min = (float)rule->min, max = (float)rule->max;
    int fit = 1;
    for (size_t i = 0; i < count; i++) {
        float value;
        memcpy(&value, at + 4 * i, sizeof value);
        fit &= (value >= min) & (value <= max);
    }
    return fit;
}
