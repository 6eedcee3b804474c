#include "formats/points.h"

#include "base/json.h"
#include "formats/bulk.h"
#include "formats/lanes.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { TOP = 65534, ESCAPED = 65535 };

typedef struct {
    float origin[LANES], per_unit[LANES];
} box;

typedef struct {
    uint32_t index;
    float xyz[3];
} escape;

static void fit_box(const float *xyz, size_t count, box *b) {
    for (int axis = 0; axis < 3; axis++) {
        bulk along = bulk_fit(xyz + axis, count, 3);
        b->origin[axis] = (float)along.low;
        b->per_unit[axis] = (float)fmin(TOP / (along.high - along.low), 1e30);
    }
    lanes_repeat(b->origin, 3);
    lanes_repeat(b->per_unit, 3);
}

/* Takes at most LANES values, and tells whether any lies outside the box. */
WIDE_VECTORS static bool quantise(const box *b, const float *xyz, size_t lanes, uint16_t *out) {
    int32_t outside = 0;
    for (size_t lane = 0; lane < lanes; lane++) {
        float level = (xyz[lane] - b->origin[lane]) * b->per_unit[lane] + 0.5F;
        int32_t inside = (level >= 0) & (level < ESCAPED);
        outside |= !inside;
        out[lane] = (uint16_t)(int32_t)(inside ? level : ESCAPED);
    }
    return outside;
}

/* Encodes the points from `first` up to `end`, and lists those that escape. */
static void encode(const box *b, const float *xyz, size_t first, size_t end, uint16_t *levels, FILE *list) {
    for (; first < end; first += LANES / 3, levels += LANES) {
        size_t n = MIN(LANES / 3, end - first);
        if (!quantise(b, xyz + 3 * first, 3 * n, levels)) continue;
        escape found[LANES / 3];
        size_t escapes = 0;
        for (size_t i = 0; i < n; i++) {
            uint16_t *point = levels + 3 * i;
            if (point[0] != ESCAPED && point[1] != ESCAPED && point[2] != ESCAPED) continue;
            point[0] = point[1] = point[2] = ESCAPED;
            const float *exact = xyz + 3 * (first + i);
            found[escapes++] = (escape){(uint32_t)(first + i), {exact[0], exact[1], exact[2]}};
        }
        fwrite(found, sizeof *found, escapes, list);
    }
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
    fit_box(xyz, count, &b);
    AUTO_FREE uint16_t *levels = memory_new(sizeof *levels * 3 * CHUNK);
    AUTO_FREE char *escapes = NULL;
    size_t escapes_size;
    FILE *list = memory_stream(&escapes, &escapes_size);
    fault *f = NULL;
    for (size_t first = 0; first < count && !f; first += CHUNK) {
        size_t n = MIN(CHUNK, count - first);
        encode(&b, xyz, first, first + n, levels, list);
        f = blob_append(out, levels, roundup(6 * n, 4UL));
    }
    fclose(list);
    describe(header, &b, escapes_size / sizeof(escape), roundup(6 * count, 4UL));
    return f ? f : blob_append(out, escapes, escapes_size);
}

fault *points_check(const model *m) {
    return m->position ? NULL
                       : fault_new(FAULT_no_field, "the model has no positions to stream%s",
                                   m->picture ? "; for its picture, use format=jpeg" : "");
}

fault *points_write(blob *out, const char *format, const float *xyz, size_t count, json_t *header) {
    return strcmp(format, "u16") == 0 ? write_u16(out, xyz, count, header) : blob_append(out, xyz, 12 * count);
}
