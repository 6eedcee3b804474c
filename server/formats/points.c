#include "formats/points.h"

#include "base/json.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { SAMPLES = 1024, TOP = 65534, ESCAPED = 65535, CHUNK = 16384, LANES = 12 };

typedef struct {
    float origin[3], per_unit[3];
} box;

typedef struct {
    uint32_t index;
    float xyz[3];
} escape;

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Fits one axis to a sample, less whatever lies far outside the sample's middle. */
static void fit_axis(const float *xyz, size_t count, int axis, box *b) {
    float sample[SAMPLES];
    size_t n = MIN(count, SAMPLES), run = count / n;
    for (size_t i = 0; i < n; i++) {
        /* Jittered, so that the sample can't fall into step with a lattice. */
        float value = xyz[3 * (i * count / n + (i * 2654435761U >> 8) % run) + (size_t)axis];
        sample[i] = isfinite(value) ? value : 0;
    }
    qsort(sample, n, sizeof *sample, compare_floats);
    size_t trim = MAX(n / 32, MIN(n / 4, 8)), low = 0, high = n - 1;
    double middle = (double)sample[high - trim] - sample[trim];
    while (sample[low] < sample[trim] - 2 * middle) low++;
    while (sample[high] > sample[n - 1 - trim] + 2 * middle) high--;
    double span = (double)sample[high] - sample[low], margin = span / 16;
    b->origin[axis] = (float)fmax(sample[low] - margin, -FLT_MAX);
    b->per_unit[axis] = (float)fmin(TOP / (span + 2 * margin), 1e30);
}

/* Tells whether any point lies outside the box. Blocks of LANES values let the compiler use vectors. */
static bool quantise(const box *b, const float *xyz, size_t values, uint16_t *out) {
    float origin[LANES], per_unit[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        origin[lane] = b->origin[lane % 3];
        per_unit[lane] = b->per_unit[lane % 3];
    }
    int32_t outside = 0;
    for (size_t first = 0; first < values; first += LANES) {
        size_t lanes = MIN(LANES, values - first);
        float block[LANES];
        if (lanes == LANES) memcpy(block, xyz + first, sizeof block);
        else memcpy(memcpy(block, origin, sizeof block), xyz + first, lanes * sizeof *block);
#pragma GCC unroll 1
        for (size_t lane = 0; lane < LANES; lane++) {
            float level = (block[lane] - origin[lane]) * per_unit[lane] + 0.5F;
            int32_t inside = (level >= 0) & (level < ESCAPED);
            outside |= !inside;
            out[first + lane] = (uint16_t)(int32_t)(inside ? level : ESCAPED);
        }
    }
    return outside;
}

static void describe(json_t *header, const box *b, size_t escapes, size_t escapes_offset) {
    json_t *origin = json_array(), *scale = json_array();
    double max_error = 0;
    for (int axis = 0; axis < 3; axis++) {
        double level = 1.0 / b->per_unit[axis];
        json_array_append_new(origin, json_real(b->origin[axis]));
        json_array_append_new(scale, json_real(level));
        /* Half a level, and the rounding of three float operations on a number below 65536. */
        max_error = fmax(max_error, 0.52 * level);
    }
    json_object_update_new(header,
                           json_pack("{sososfs{sIsI}}", "origin", origin, "scale", scale, "max_error", max_error,
                                     "escapes", "count", (json_int_t)escapes, "offset", (json_int_t)escapes_offset));
}

static fault *write_u16(blob *out, const float *xyz, size_t count, json_t *header) {
    box b;
    for (int axis = 0; axis < 3; axis++) fit_axis(xyz, count, axis, &b);
    AUTO_FREE uint16_t *levels = memory_new(sizeof *levels * (3 * CHUNK + LANES));
    AUTO_FREE char *escapes = NULL;
    size_t escapes_size;
    FILE *list = memory_stream(&escapes, &escapes_size);
    fault *f = NULL;
    for (size_t first = 0; first < count && !f; first += CHUNK) {
        size_t n = MIN(CHUNK, count - first);
        bool outside = quantise(&b, xyz + 3 * first, 3 * n, levels);
        for (size_t i = 0; outside && i < n; i++) {
            uint16_t *point = levels + 3 * i;
            if (point[0] != ESCAPED && point[1] != ESCAPED && point[2] != ESCAPED) continue;
            point[0] = point[1] = point[2] = ESCAPED;
            const float *exact = xyz + 3 * (first + i);
            fwrite(&(escape){(uint32_t)(first + i), {exact[0], exact[1], exact[2]}}, sizeof(escape), 1, list);
        }
        f = blob_append(out, levels, roundup(6 * n, 4UL));
    }
    fclose(list);
    describe(header, &b, escapes_size / sizeof(escape), roundup(6 * count, 4UL));
    return f ? f : blob_append(out, escapes, escapes_size);
}

fault *points_write(blob *out, const char *format, const float *xyz, size_t count, json_t *header) {
    return strcmp(format, "u16") == 0 ? write_u16(out, xyz, count, header) : blob_append(out, xyz, 12 * count);
}
