#include "formats/points.h"

#include "base/check.h"
#include "base/json.h"
#include "formats/box.h"
#include "formats/lanes.h"

#include <string.h>
#include <sys/param.h>

enum { ESCAPED = 65535 };

typedef struct {
    float origin[LANES], per_unit[LANES];
} box_lanes;

typedef struct {
    uint32_t index;
    float xyz[3];
} escape;

static void spread(const box *b, box_lanes *lanes) {
    for (int axis = 0; axis < 3; axis++) {
        lanes->origin[axis] = b->spans[axis][0].origin;
        lanes->per_unit[axis] = b->spans[axis][0].per_unit;
    }
    lanes_repeat(lanes->origin, 3);
    lanes_repeat(lanes->per_unit, 3);
}

/* Takes at most LANES values, and tells whether any lies outside the box. */
WIDE_VECTORS static bool quantise(const box_lanes *b, const float *xyz, size_t lanes, uint16_t *out) {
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
static void encode(const box_lanes *b, const float *xyz, size_t first, size_t end, uint16_t *levels, FILE *list) {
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
    for (int axis = 0; axis < 3; axis++) {
        json_array_append_new(origin, json_real(b->spans[axis][0].origin));
        json_array_append_new(scale, json_real(1.0 / b->spans[axis][0].per_unit));
    }
    json_object_update_new(header,
                           json_pack("{sososfs{sIsI}}", "origin", origin, "scale", scale, "max_error", box_error(b),
                                     "escapes", "count", (json_int_t)escapes, "offset", (json_int_t)escapes_offset));
}

static fault *write_u16(blob *out, const float *xyz, size_t count, json_t *header) {
    box b = box_fit(xyz, count, ESCAPED, false);
    box_lanes lanes;
    spread(&b, &lanes);
    AUTO_FREE uint16_t *levels = memory_new(sizeof *levels * 3 * CHUNK);
    AUTO_FREE char *escapes = NULL;
    size_t escapes_size;
    FILE *list = memory_stream(&escapes, &escapes_size);
    fault *f = NULL;
    for (size_t first = 0; first < count && !f; first += CHUNK) {
        size_t n = MIN(CHUNK, count - first);
        encode(&lanes, xyz, first, first + n, levels, list);
        f = blob_append(out, levels, roundup(6 * n, 4UL));
    }
    fclose(list);
    describe(header, &b, escapes_size / sizeof(escape), roundup(6 * count, 4UL));
    return f ? f : blob_append(out, escapes, escapes_size);
}

fault *points_check(const model *m, const char *format) {
    if (!m->position)
        return fault_new(FAULT_no_field, "the model has no positions to stream%s",
                         m->picture ? "; for its picture, use format=jpeg" : "");
    if (m->strand_length && strcmp(format, "packed") == 0)
        return check_fault("format", "can't be packed for strands, which need their points in order; use u16");
    return NULL;
}

fault *points_write(blob *out, const char *format, const float *xyz, size_t count, json_t *header) {
    return strcmp(format, "u16") == 0 ? write_u16(out, xyz, count, header) : blob_append(out, xyz, 12 * count);
}
