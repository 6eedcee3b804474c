#include "formats/mesh_polygon.h"

#include <math.h>

/* A face as seen along the axis that it faces most, so that it runs anticlockwise. */
typedef struct {
    const double *const *corners;
    int x, y;
} outline;

/* The corners that are left, in a ring. */
typedef struct {
    uint32_t before[MESH_POLYGON_MAX_CONCAVE], after[MESH_POLYGON_MAX_CONCAVE];
    bool ear[MESH_POLYGON_MAX_CONCAVE];
} ring;

void mesh_polygon_normal(const double a[3], const double b[3], const double c[3], double normal[3]) {
    for (int axis = 0; axis < 3; axis++) {
        int x = (axis + 1) % 3, y = (axis + 2) % 3;
        normal[axis] = (b[x] - a[x]) * (c[y] - a[y]) - (b[y] - a[y]) * (c[x] - a[x]);
    }
}

static outline flatten(const double *const *corners, uint32_t count) {
    double sum[3] = {0}, normal[3];
    for (uint32_t i = 2; i < count; i++) {
        mesh_polygon_normal(corners[0], corners[i - 1], corners[i], normal);
        for (int axis = 0; axis < 3; axis++) sum[axis] += normal[axis];
    }
    int z = fabs(sum[0]) > fabs(sum[1]) ? 0 : 1;
    if (fabs(sum[2]) > fabs(sum[z])) z = 2;
    return (outline){corners, (z + 1 + (sum[z] < 0)) % 3, (z + 2 - (sum[z] < 0)) % 3};
}

/* Above zero for a turn to the left. */
static double turn(const outline *o, uint32_t first, uint32_t second, uint32_t third) {
    const double *a = o->corners[first], *b = o->corners[second], *c = o->corners[third];
    return (b[o->x] - a[o->x]) * (c[o->y] - a[o->y]) - (b[o->y] - a[o->y]) * (c[o->x] - a[o->x]);
}

static bool coincide(const outline *o, uint32_t a, uint32_t b) {
    return o->corners[a][o->x] == o->corners[b][o->x] && o->corners[a][o->y] == o->corners[b][o->y];
}

/* Whether cutting off this corner takes no other with it. A face with a hole passes through some places twice. */
static bool is_ear(const outline *o, const ring *r, uint32_t b) {
    uint32_t a = r->before[b], c = r->after[b];
    if (turn(o, a, b, c) < 0) return false;
    for (uint32_t i = r->after[c]; i != a; i = r->after[i]) {
        bool inside = turn(o, c, a, i) >= 0 && turn(o, a, b, i) >= 0 && turn(o, b, c, i) >= 0;
        if (inside && !coincide(o, i, a) && !coincide(o, i, b) && !coincide(o, i, c)) return false;
    }
    return true;
}

static uint32_t *put(uint32_t *triangles, uint32_t a, uint32_t b, uint32_t c) {
    *triangles++ = a;
    *triangles++ = b;
    *triangles++ = c;
    return triangles;
}

static void clip_ears(const outline *o, uint32_t count, uint32_t *triangles) {
    ring r = {0};
    for (uint32_t i = 0; i < count; i++) r.before[r.after[i] = (i + 1) % count] = i;
    for (uint32_t i = 0; i < count; i++) r.ear[i] = is_ear(o, &r, i);
    for (uint32_t b = 0, left = count; left > 2; left--) {
        /* A face that crosses itself may have no ear, and then loses any corner. */
        for (uint32_t tried = 0; tried < left && !r.ear[b]; tried++) b = r.after[b];
        uint32_t a = r.before[b], c = r.after[b];
        triangles = put(triangles, a, b, c);
        r.before[r.after[a] = c] = a;
        if (left == 3) break;
        r.ear[a] = is_ear(o, &r, a);
        r.ear[c] = is_ear(o, &r, c);
        b = c;
    }
}

bool mesh_polygon_cut(const double *const *corners, uint32_t count, uint32_t *triangles) {
    outline o = count > 3 ? flatten(corners, count) : (outline){0};
    /* A fan does for any face whose first corner sees all the others. */
    uint32_t *fan = triangles, i = 2;
    for (; i < count && (count == 3 || turn(&o, 0, i - 1, i) >= 0); i++) fan = put(fan, 0, i - 1, i);
    if (i < count && count <= MESH_POLYGON_MAX_CONCAVE) clip_ears(&o, count, triangles);
    return i == count || count <= MESH_POLYGON_MAX_CONCAVE;
}
