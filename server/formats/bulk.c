#include "formats/bulk.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

enum { SAMPLES = 1024 };

/* One byte of a number that is ordered as the floats are. */
static uint8_t digit_of(float value, unsigned shift) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint8_t)((bits ^ (bits >> 31 ? UINT32_MAX : 1U << 31)) >> shift);
}

/* By radix, because a frame takes about ten sorts, and qsort would spend 2 ms on them. */
void bulk_sort(float *values, size_t count) {
    AUTO_FREE float *spare = memory_new((count + 1) * sizeof *spare);
    float *from = values, *to = spare;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        size_t starts[UINT8_MAX + 2] = {0};
        for (size_t i = 0; i < count; i++) starts[digit_of(from[i], shift) + 1]++;
        for (size_t digit = 0; digit < UINT8_MAX; digit++) starts[digit + 1] += starts[digit];
        for (size_t i = 0; i < count; i++) to[starts[digit_of(from[i], shift)]++] = from[i];
        to = from;
        from = to == values ? spare : values;
    }
}

/* Jittered, so that the sample can't fall into step with a lattice. */
size_t bulk_sample(size_t i, size_t n, size_t count) { return i * count / n + (i * 2654435761U >> 8) % (count / n); }

bulk bulk_fit_sorted(const float *sorted, size_t count, size_t trim) {
    double low = sorted[trim], high = sorted[count - 1 - trim];
    bulk b = {.low_fence = low - 2 * (high - low), .high_fence = high + 2 * (high - low), .last = count - 1};
    while (sorted[b.first] < b.low_fence) b.first++;
    while (sorted[b.last] > b.high_fence) b.last--;
    double margin = ((double)sorted[b.last] - sorted[b.first]) / 16;
    b.low = fmax(sorted[b.first] - margin, -FLT_MAX);
    b.high = fmin(sorted[b.last] + margin, FLT_MAX);
    return b;
}

static bulk fit_sample(float *sample, size_t n) {
    bulk_sort(sample, n);
    return bulk_fit_sorted(sample, n, MAX(n / 32, MIN(n / 4, 8)));
}

bulk bulk_fit(const float *values, size_t count, size_t stride) {
    float sample[SAMPLES];
    if (!count) return (bulk){0};
    size_t n = MIN(count, SAMPLES);
    for (size_t i = 0; i < n; i++) {
        float value = values[stride * bulk_sample(i, n, count)];
        sample[i] = isfinite(value) ? value : 0;
    }
    return fit_sample(sample, n);
}

bulk bulk_fit_exceptions(const float *values, size_t count, size_t stride, float usual) {
    float sample[SAMPLES];
    size_t n = 0, seen = 0, every = 1;
    for (size_t i = 0; i < count; i++) {
        float value = values[stride * i];
        if (value == usual || !isfinite(value) || (seen++ & (every - 1))) continue;
        sample[n++] = value;
        if (n < SAMPLES / 2) continue;
        /* Thinning what is kept spreads the sample over exceptions whose number isn't known yet. */
        n /= 2;
        every *= 2;
        for (size_t k = 0; k < n; k++) sample[k] = sample[2 * k];
    }
    /* As half of the sample, the usual value is sure to be in its middle. */
    for (size_t k = n; k <= 2 * n; k++) sample[k] = usual;
    return fit_sample(sample, 2 * n + 1);
}
