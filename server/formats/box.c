#include "formats/box.h"

#include "formats/bulk.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

/* Costs are in bits an axis, which halve the error or make a frame 3 bits a point larger. */
#define ESCAPE_COST 26.0
#define GAP_COST 0.25
/* With this share of escapes in a sample, a million points safely fit in 20 bits each. More are let through only where
 * the rest gain this much precision. */
#define ESCAPE_BUDGET 0.0125
#define OVER_BUDGET_COST 4.0
/* The most that the levels of a core are finer than the others. */
#define MAX_DENSITY 64.0

/* A core cuts one group in three. */
enum { MAX_GROUPS = BOX_MAX_SPANS - 2 };

/* The finite points of a sample, and their coordinates in rising order. */
typedef struct {
    float points[BOX_SAMPLES][3], sorted[3][BOX_SAMPLES];
    size_t count;
    bool whole; /* There are no other points. */
} sample;

typedef struct {
    double low, high, density;
} stretch;

/* The stretches of an axis that get levels, in rising order. */
typedef struct {
    stretch at[BOX_MAX_SPANS];
    size_t count;
} cover;

static void take_sample(const float *xyz, size_t count, sample *s) {
    size_t n = MIN(count, BOX_SAMPLES);
    s->count = 0;
    s->whole = count < BOX_SAMPLES;
    for (size_t i = 0; i < n; i++) {
        const float *point = xyz + 3 * bulk_sample(i, n, count);
        if (!isfinite(point[0]) || !isfinite(point[1]) || !isfinite(point[2])) continue;
        for (int axis = 0; axis < 3; axis++) s->points[s->count][axis] = s->sorted[axis][s->count] = point[axis];
        s->count++;
    }
    for (int axis = 0; axis < 3; axis++) bulk_sort(s->sorted[axis], s->count);
}

static double length_of(const cover *c) {
    double length = 0;
    for (size_t i = 0; i < c->count; i++) length += (c->at[i].high - c->at[i].low) * c->at[i].density;
    return length;
}

static double gap_after(const float *sorted, size_t i) { return (double)sorted[i + 1] - sorted[i]; }

/* Lists the widest gaps between the values from `first` to `last`, widest first, and tells how many there are. */
static size_t find_gaps(const float *sorted, size_t first, size_t last, size_t gaps[MAX_GROUPS]) {
    size_t count = 0;
    for (size_t i = first; i < last; i++) {
        size_t at = count;
        for (; at && gap_after(sorted, gaps[at - 1]) < gap_after(sorted, i); at--) gaps[at] = gaps[at - 1];
        gaps[at] = i;
        count = MIN(count + 1, MAX_GROUPS - 1);
    }
    return count;
}

/* Covers the groups that these gaps leave, each with a margin for the points that the sample missed. */
static cover cover_groups(const float *sorted, bulk b, const size_t *gaps, size_t gap_count) {
    cover c = {0};
    for (size_t first = b.first, last; first <= b.last; first = last + 1) {
        last = b.last;
        for (size_t i = 0; i < gap_count; i++)
            if (gaps[i] >= first) last = MIN(last, gaps[i]);
        bulk group = bulk_fit_sorted(sorted + first, last - first + 1, 0);
        c.at[c.count++] = (stretch){group.low, group.high, 1};
    }
    return c;
}

static cover cover_bulk(const float *sorted, bulk b, bool split) {
    size_t gaps[MAX_GROUPS], gap_count = split ? find_gaps(sorted, b.first, b.last, gaps) : 0;
    cover best = cover_groups(sorted, b, gaps, 0);
    for (size_t used = 1; used <= gap_count; used++) {
        cover c = cover_groups(sorted, b, gaps, used);
        if (length_of(&c) * exp2(GAP_COST * (double)(c.count - best.count)) < length_of(&best)) best = c;
    }
    return best;
}

/* Where the middle half of the points is far denser than the rest, it gets a quarter of the levels. */
static void refine_core(cover *c, const float *sorted, size_t count) {
    double low = sorted[count / 4], high = sorted[count - 1 - count / 4], rest = length_of(c) - (high - low);
    for (stretch *s = c->at; s < c->at + c->count && low < high && 7 * (high - low) < rest; s++) {
        if (s->low > low || s->high < high) continue;
        memmove(s + 2, s, (size_t)(c->at + c->count - s) * sizeof *s);
        s[0].high = low;
        s[1] = (stretch){low, high, fmin(rest / 3 / (high - low), MAX_DENSITY)};
        s[2].low = high;
        c->count += 2;
        return;
    }
}

static double cost_of(const sample *s, const cover covers[3]) {
    double escapes = 0, length = 0;
    for (size_t i = 0; i < s->count; i++) {
        bool outside = false;
        for (int axis = 0; axis < 3; axis++) {
            const cover *c = &covers[axis];
            outside |= s->points[i][axis] < c->at[0].low || s->points[i][axis] > c->at[c->count - 1].high;
        }
        escapes += outside;
    }
    for (int axis = 0; axis < 3; axis++) {
        length = fmax(length, length_of(&covers[axis]));
        /* A gap in a sample holds about as many points as each of the sample stands for. */
        if (!s->whole) escapes += (double)covers[axis].count - 1;
    }
    double share = escapes / (double)s->count;
    if (share <= ESCAPE_BUDGET) return log2(length) + ESCAPE_COST * share;
    /* Points that coincide have no precision to gain. */
    return (length > 0 ? log2(length) : FLT_MAX_EXP) + ESCAPE_COST * share + OVER_BUDGET_COST;
}

/* Tries ever more points as outliers. */
static void choose_covers(const sample *s, bool split, cover best[3]) {
    static const size_t parts[] = {BOX_SAMPLES + 1, 512, 128, 32, 8, 4};
    double least = INFINITY;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        cover covers[3];
        for (int axis = 0; axis < 3; axis++) {
            const float *sorted = s->sorted[axis];
            covers[axis] = cover_bulk(sorted, bulk_fit_sorted(sorted, s->count, s->count / parts[i]), split);
        }
        double cost = cost_of(s, covers);
        if (cost >= least) continue;
        least = cost;
        memcpy(best, covers, sizeof covers);
    }
}

static void lay_levels(cover c, uint32_t levels, box_span *spans) {
    for (size_t i = 0; i < c.count; i++) c.at[i].low = (float)c.at[i].low;
    /* Rounding takes less than two levels a span. */
    double per_unit = (levels - 2 * (double)c.count) / length_of(&c);
    float first = 0;
    for (size_t i = 0; i < c.count; i++) {
        stretch s = c.at[i];
        spans[i] = (box_span){(float)s.low, (float)fmin(per_unit * s.density, 1e30), .first = first};
        first += spans[i].levels = (float)floor((s.high - s.low) * spans[i].per_unit + 1.75);
    }
}

box box_fit(const float *xyz, size_t count, uint32_t levels, bool split) {
    sample s;
    take_sample(xyz, count, &s);
    cover covers[3] = {{.count = 1}, {.count = 1}, {.count = 1}};
    if (s.count) choose_covers(&s, split, covers);
    box b = {0};
    for (int axis = 0; axis < 3; axis++) {
        if (split && s.count) refine_core(&covers[axis], s.sorted[axis], s.count);
        lay_levels(covers[axis], levels, b.spans[axis]);
        b.span_counts[axis] = (uint32_t)covers[axis].count;
    }
    return b;
}

double box_error(const box *b) {
    double scale = 0;
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < b->span_counts[axis]; i++) scale = fmax(scale, 1.0 / b->spans[axis][i].per_unit);
    /* Half a level, and the rounding of three float operations on a number below 65536. */
    return 0.52 * scale;
}
