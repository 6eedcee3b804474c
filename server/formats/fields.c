#include "formats/fields.h"

#include "formats/bulk.h"
#include "formats/lanes.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { TOP = 255, MAX_COMPONENTS = 4 };

typedef struct {
    double min, max;  /* Of the finite values. */
    double low, high; /* What levels 0 and TOP stand for. */
} range;

WIDE_VECTORS static void find_extremes(const float *values, size_t count, size_t components, range *ranges) {
    float min[LANES], max[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        min[lane] = INFINITY;
        max[lane] = -INFINITY;
    }
    for (size_t first = 0, total = count * components; first < total; first += LANES) {
        for (size_t lane = 0, lanes = MIN(LANES, total - first); lane < lanes; lane++) {
            /* Turns an infinity into NaN, which loses every comparison. */
            float value = values[first + lane] + 0 * values[first + lane];
            min[lane] = value < min[lane] ? value : min[lane];
            max[lane] = value > max[lane] ? value : max[lane];
        }
    }
    for (size_t c = 0; c < components; c++) {
        for (size_t lane = c; lane < LANES; lane += components) {
            min[c] = MIN(min[c], min[lane]);
            max[c] = MAX(max[c], max[lane]);
        }
        ranges[c] = min[c] <= max[c] ? (range){.min = min[c], .max = max[c]} : (range){0};
    }
}

/* Clamping loses a value, so a range reaches to the true extreme unless that is an outlier. */
static void fit_ranges(const float *values, size_t count, size_t components, range *ranges) {
    find_extremes(values, count, components, ranges);
    bulk bulks[MAX_COMPONENTS];
    double size = 0;
    for (size_t c = 0; c < components; c++) {
        bulk *b = &bulks[c];
        *b = bulk_fit(values + c, count, components);
        if (b->low == b->high && ranges[c].min < ranges[c].max)
            *b = bulk_fit_exceptions(values + c, count, components, (float)b->low);
        size = fmax(size, fmax(-b->low, b->high));
    }
    for (size_t c = 0; c < components; c++) {
        bulk b = bulks[c];
        range *r = &ranges[c];
        /* A vector that merely points another way than the rest is no outlier. */
        if (components > 1) {
            b.low_fence = fmin(b.low_fence, -2 * size);
            b.high_fence = fmax(b.high_fence, 2 * size);
        }
        r->low = r->min >= b.low_fence ? r->min : fmin(fmax((float)b.low, r->min), r->max);
        r->high = r->max <= b.high_fence ? r->max : fmax(fmin((float)b.high, r->max), r->low);
    }
}

/* Works on halves, whose difference can't overflow. */
WIDE_VECTORS static void quantise(const float *half_origin, const float *per_half, const float *values, size_t total,
                                  uint8_t *restrict out) {
    for (size_t first = 0; first < total; first += LANES) {
        for (size_t lane = 0, lanes = MIN(LANES, total - first); lane < lanes; lane++) {
            float level = (0.5F * values[first + lane] - half_origin[lane]) * per_half[lane] + 0.5F;
            level = level > 0 ? level : 0;
            out[first + lane] = (uint8_t)(int32_t)(level < TOP ? level : TOP);
        }
    }
}

static fault *write_u8(blob *out, const float *values, size_t count, size_t components, json_t *entry) {
    range ranges[MAX_COMPONENTS];
    fit_ranges(values, count, components, ranges);
    float half_origin[LANES], per_half[LANES];
    json_t *origin = json_array(), *scale = json_array(), *min = json_array(), *max = json_array();
    for (size_t c = 0; c < components; c++) {
        range r = ranges[c];
        double step = r.high > r.low ? fmax((r.high - r.low) / TOP, 1e-30) : 0;
        half_origin[c] = (float)(r.low / 2);
        per_half[c] = step > 0 ? (float)(2 / step) : 0;
        json_array_append_new(origin, json_real(r.low));
        json_array_append_new(scale, json_real(step));
        json_array_append_new(min, json_real(r.min));
        json_array_append_new(max, json_real(r.max));
    }
    json_object_update_new(
        entry, json_pack("{sssosososo}", "type", "u8", "origin", origin, "scale", scale, "min", min, "max", max));
    lanes_repeat(half_origin, components);
    lanes_repeat(per_half, components);

    AUTO_FREE uint8_t *levels = memory_new(MAX_COMPONENTS * CHUNK);
    for (size_t first = 0; first < count; first += CHUNK) {
        size_t total = MIN(CHUNK, count - first) * components, padded = roundup(total, 4UL);
        quantise(half_origin, per_half, values + first * components, total, levels);
        memset(levels + total, 0, padded - total);
        TRY(blob_append(out, levels, padded));
    }
    return NULL;
}

fault *fields_write(blob *out, type t, int bits, const void *values, size_t count, json_t *entry) {
    static const char *const names[] = {[SCALAR_FLOAT] = "f32", [SCALAR_INT] = "i32", [SCALAR_UINT] = "u32"};
    size_t components = (size_t)t.components;
    json_object_set_new(entry, "components", json_integer(t.components));
    if (bits == 8 && t.scalar == SCALAR_FLOAT) return write_u8(out, values, count, components, entry);
    json_object_set_new(entry, "type", json_string(names[t.scalar]));
    return blob_append(out, values, 4 * count * components);
}
