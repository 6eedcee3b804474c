/* Finds where most of a list of floats lie, so that outliers don't cost the rest their precision. */
#pragma once

#include <stddef.h>

typedef struct {
    double low, high;             /* Around a sample less its outliers, with a margin for what the sample missed. */
    double low_fence, high_fence; /* An outlier lies beyond these. */
    size_t first, last;           /* The ends of the sorted sample, less its outliers. */
} bulk;

/* Which of `count` values is number i in a sample of n. */
size_t bulk_sample(size_t i, size_t n, size_t count);
void bulk_sort(float *values, size_t count);
/* Of at least one finite value. Only the `trim` lowest and the `trim` highest can be outliers. */
bulk bulk_fit_sorted(const float *sorted, size_t count, size_t trim);

/* Of `count` values that lie `stride` floats apart. Those that aren't finite count as 0. */
bulk bulk_fit(const float *values, size_t count, size_t stride);
/* For values of which nearly all are `usual`: fits that and the bulk of the others, however few they are. */
bulk bulk_fit_exceptions(const float *values, size_t count, size_t stride, float usual);
