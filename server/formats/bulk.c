#include "formats/bulk.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum { SAMPLES = 1024 };

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Leaves out whatever lies far outside the sample's middle. */
static bulk fit_sample(float *sample, size_t n) {
    qsort(sample, n, sizeof *sample, compare_floats);
    size_t trim = MAX(n / 32, MIN(n / 4, 8)), low = 0, high = n - 1;
    double middle = (double)sample[high - trim] - sample[trim];
    bulk b = {.low_fence = sample[trim] - 2 * middle, .high_fence = sample[high - trim] + 2 * middle};
    while (sample[low] < b.low_fence) low++;
    while (sample[high] > b.high_fence) high--;
    double margin = ((double)sample[high] - sample[low]) / 16;
    b.low = fmax(sample[low] - margin, -FLT_MAX);
    b.high = fmin(sample[high] + margin, FLT_MAX);
    return b;
}

bulk bulk_fit(const float *values, size_t count, size_t stride) {
    float sample[SAMPLES];
    if (!count) return (bulk){0};
    size_t n = MIN(count, SAMPLES), run = count / n;
    for (size_t i = 0; i < n; i++) {
        /* Jittered, so that the sample can't fall into step with a lattice. */
        float value = values[stride * (i * count / n + (i * 2654435761U >> 8) % run)];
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
