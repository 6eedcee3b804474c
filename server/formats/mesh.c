#include "formats/mesh.h"

#include "formats/mesh_polygon.h"
#include "formats/ply.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_COORDINATE 1e30
#define MIN_GIRTH 0.05
#define MAX_GIRTH 1.2

/* A corner looks for an equal among this many of its point's latest variants, which keeps the time linear. */
enum { MAX_POINTS = 3 * MESH_MAX_TRIANGLES, VARIANTS_SEARCHED = 8, VERTICES_PER_WRITE = 4096 };

/* What a face may give its corners in place of their points' own. */
typedef struct {
    float uv[2]; /* NaN for none. */
    uint8_t color[4];
} paint;

/* A vertex of the file. */
typedef struct {
    double position[3];
    float normal[3];
    bool smoothed; /* The file has no normal for it. */
    paint paint;
    uint32_t latest; /* One more than the index of its latest variant. */
} point;

/* A vertex of the mesh. */
typedef struct {
    uint32_t point, earlier;
    paint paint;
} variant;

typedef struct {
    ply *file;
    point *points;
    variant *variants;
    uint32_t *indices;
    size_t point_count, variant_count, variant_room, index_count, index_room;
    bool colored;
    /* Of the face that is being read. */
    const double *places[PLY_MAX_LIST];
    uint32_t corners[PLY_MAX_LIST];
} builder;

/* Lists of the names that a few properties go by together. Each ends with an empty entry. */
typedef const char *const names[3];
static names position_names[] = {{"x", "y", "z"}, {0}}, normal_names[] = {{"nx", "ny", "nz"}, {0}};
static names uv_names[] = {{"s", "t"},     {"u", "v"}, {"texture_u", "texture_v"}, {"texture_s", "texture_t"},
                           {"uv1", "uv2"}, {0}};
static names color_names[] = {{"red", "green", "blue"}, {"diffuse_red", "diffuse_green", "diffuse_blue"}, {0}};

typedef struct {
    const ply_property *at[3];
    int count; /* 0 if the element lacks any of them. */
} group;

static group take_group(ply_element *e, names *choices) {
    for (; **choices; choices++) {
        group g = {0};
        int wanted = (*choices)[2] ? 3 : 2;
        while (g.count < wanted && (g.at[g.count] = ply_take(e, (*choices)[g.count], false))) g.count++;
        if (g.count == wanted) return g;
    }
    return (group){0};
}

static void read_color(const group *color, paint *p) {
    for (int i = 0; i < color->count; i++) {
        ply_type type = color->at[i]->type;
        double value = *color->at[i]->values * (type >= PLY_FLOAT ? 255 : type == PLY_USHORT ? 1.0 / 257 : 1);
        p->color[i] = value > 0 ? (uint8_t)lround(MIN(value, 255)) : 0;
    }
}

static fault *check_coordinate(const builder *b, const ply_property *property, double value) {
    if (fabs(value) <= MAX_COORDINATE) return NULL;
    return ply_fault(b->file, property, "%g is not a number from -1e30 to 1e30", value);
}

static double dot(const double a[3], const double b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static fault *read_points(builder *b, ply_element *e) {
    group position = take_group(e, position_names), normal = take_group(e, normal_names), uv = take_group(e, uv_names),
          color = take_group(e, color_names);
    if (!position.count) return fault_new(FAULT_bad_ply, "the element vertex needs the properties x, y and z");
    b->colored = color.count;
    b->points = memory_new(sizeof(point) * (b->point_count = e->rows));
    TRY(ply_seek(b->file, e));
    for (point *p = b->points; p < b->points + e->rows; p++) {
        TRY(ply_next(b->file));
        p->paint = (paint){{NAN, NAN}, {255, 255, 255, 255}};
        read_color(&color, &p->paint);
        for (int i = 0; i < 3; i++) TRY(check_coordinate(b, position.at[i], p->position[i] = *position.at[i]->values));
        for (int i = 0; i < uv.count; i++)
            TRY(check_coordinate(b, uv.at[i], p->paint.uv[i] = (float)*uv.at[i]->values));
        double given[3] = {0};
        for (int i = 0; i < normal.count; i++) given[i] = *normal.at[i]->values;
        double length = sqrt(dot(given, given));
        p->smoothed = !isnormal(length);
        for (int i = 0; i < 3 && !p->smoothed; i++) p->normal[i] = (float)(given[i] / length);
    }
    return NULL;
}

static void *grown(void *items, size_t size, size_t count, size_t *room) {
    return count <= *room ? items : memory_checked(reallocarray(items, *room = 2 * count, size));
}

static bool same_paint(const paint *a, const paint *b) {
    bool same_uv = isnan(a->uv[0]) ? isnan(b->uv[0]) : a->uv[0] == b->uv[0] && a->uv[1] == b->uv[1];
    return same_uv && memcmp(a->color, b->color, sizeof a->color) == 0;
}

static uint32_t variant_of(builder *b, uint32_t index, paint wanted) {
    point *p = &b->points[index];
    for (uint32_t v = p->latest, tried = 0; v && tried < VARIANTS_SEARCHED; v = b->variants[v - 1].earlier, tried++)
        if (same_paint(&b->variants[v - 1].paint, &wanted)) return v - 1;
    b->variants = grown(b->variants, sizeof(variant), ++b->variant_count, &b->variant_room);
    b->variants[b->variant_count - 1] = (variant){index, p->latest, wanted};
    p->latest = (uint32_t)b->variant_count;
    return p->latest - 1;
}

static fault *too_many(const char *what, size_t most) {
    fault *f = fault_new(FAULT_bad_ply, "a mesh may have at most %zu %s; simplify it", most, what);
    return fault_with(f, "max", json_integer((json_int_t)most));
}

static fault *read_corners(builder *b, const ply_property *list, const ply_property *uvs, const group *color) {
    if (uvs && uvs->length && uvs->length != 2 * list->length)
        return ply_fault(b->file, uvs, "it has %zu values, and %zu corners need %zu", uvs->length, list->length,
                         2 * list->length);
    for (size_t i = 0; i < list->length; i++) {
        double index = list->values[i];
        if (!(index >= 0 && index < (double)b->point_count && index == (uint32_t)index))
            return ply_fault(b->file, list, "there is no vertex %.10g; the file has %zu, counted from 0", index,
                             b->point_count);
        const point *p = &b->points[(uint32_t)index];
        paint wanted = p->paint;
        read_color(color, &wanted);
        for (size_t axis = 0; axis < 2 && uvs && uvs->length; axis++)
            TRY(check_coordinate(b, uvs, wanted.uv[axis] = (float)uvs->values[2 * i + axis]));
        b->places[i] = p->position;
        b->corners[i] = variant_of(b, (uint32_t)index, wanted);
    }
    return NULL;
}

static fault *add_triangles(builder *b, const ply_property *list) {
    size_t first = b->index_count;
    b->index_count += 3 * (list->length - 2);
    if (b->index_count / 3 > MESH_MAX_TRIANGLES) return too_many("triangles", MESH_MAX_TRIANGLES);
    b->indices = grown(b->indices, sizeof *b->indices, b->index_count, &b->index_room);
    if (!mesh_polygon_cut(b->places, (uint32_t)list->length, b->indices + first))
        return ply_fault(b->file, list, "a concave face may have at most %d corners, not %zu; export it as triangles",
                         MESH_POLYGON_MAX_CONCAVE, list->length);
    for (size_t i = first; i < b->index_count; i++) b->indices[i] = b->corners[b->indices[i]];
    return NULL;
}

static fault *read_faces(builder *b, ply_element *e) {
    const ply_property *list = ply_take(e, "vertex_indices", true), *uvs = ply_take(e, "texcoord", true);
    if (!list && !(list = ply_take(e, "vertex_index", true)))
        return fault_new(FAULT_bad_ply, "the element face needs the list vertex_indices");
    group color = b->colored ? (group){0} : take_group(e, color_names);
    b->colored |= color.count;
    TRY(ply_seek(b->file, e));
    for (size_t row = 0; row < e->rows; row++) {
        TRY(ply_next(b->file));
        if (list->length < 3) continue;
        TRY(read_corners(b, list, uvs, &color));
        TRY(add_triangles(b, list));
    }
    return b->index_count ? NULL : fault_new(FAULT_bad_ply, "no face has three corners or more");
}

/* Only the points that faces use count. */
static fault *centre_and_scale(builder *b) {
    double low[3], high[3], longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = INFINITY;
        high[axis] = -INFINITY;
    }
    for (const point *p = b->points; p < b->points + b->point_count; p++) {
        for (int axis = 0; axis < 3 && p->latest; axis++) {
            low[axis] = MIN(low[axis], p->position[axis]);
            high[axis] = MAX(high[axis], p->position[axis]);
        }
    }
    for (int axis = 0; axis < 3; axis++) longest = MAX(longest, high[axis] - low[axis]);
    if (longest == 0) return fault_new(FAULT_bad_ply, "all the faces' corners are in one place");
    for (point *p = b->points; p < b->points + b->point_count; p++)
        for (int axis = 0; axis < 3; axis++)
            p->position[axis] = (p->position[axis] - (low[axis] + high[axis]) / 2) / longest;
    return NULL;
}

/* Weighing a triangle by its angle makes the result the same however a face was cut. */
static void add_normal(point *p, const point *a, const point *b, const double normal[3], double length) {
    double along = 0, sum[3];
    for (int axis = 0; axis < 3; axis++)
        along += (a->position[axis] - p->position[axis]) * (b->position[axis] - p->position[axis]);
    double weight = atan2(length, along) / length;
    for (int axis = 0; axis < 3; axis++) sum[axis] = p->normal[axis] + weight * normal[axis];
    /* The back of a sheet would cancel its front. */
    bool cancels = dot(sum, sum) < 1e-8 * weight * weight * length * length;
    for (int axis = 0; axis < 3 && !cancels; axis++) p->normal[axis] = (float)sum[axis];
}

/* Sums up the normals that the file lacks, and gives the area. */
static double smooth(builder *b) {
    double area = 0, normal[3];
    for (const uint32_t *index = b->indices; index < b->indices + b->index_count; index += 3) {
        point *p[3];
        for (int i = 0; i < 3; i++) p[i] = &b->points[b->variants[index[i]].point];
        mesh_polygon_normal(p[0]->position, p[1]->position, p[2]->position, normal);
        double length = sqrt(dot(normal, normal));
        area += length / 2;
        for (int i = 0; i < 3; i++)
            if (p[i]->smoothed && length > 0) add_normal(p[i], p[(i + 1) % 3], p[(i + 2) % 3], normal, length);
    }
    return area;
}

static mesh_vertex vertex_of(const point *p, const paint *painted) {
    mesh_vertex v = {.uv = {painted->uv[0], painted->uv[1]}};
    memcpy(v.color, painted->color, sizeof v.color);
    const double normal[3] = {p->normal[0], p->normal[1], p->normal[2]}, length = sqrt(dot(normal, normal));
    for (int axis = 0; axis < 3; axis++) {
        v.position[axis] = (float)p->position[axis];
        v.normal[axis] = (float)(length > 0 ? normal[axis] / length : axis == 2);
    }
    if (!isnan(v.uv[0])) return v;
    /* The view from the side, as the fish has it. */
    v.uv[0] = 0.5F - v.position[2];
    v.uv[1] = 0.5F + v.position[1];
    return v;
}

static fault *write_mesh(const builder *b, double area, blob *out) {
    /* A convex body's outline covers a quarter of its surface, on average. */
    double girth = fmin(fmax(sqrt(area / M_PI), MIN_GIRTH), MAX_GIRTH);
    mesh header = {(uint32_t)b->variant_count, (uint32_t)(b->index_count / 3), (float)girth, b->colored};
    TRY(blob_append(out, &header, sizeof header));
    mesh_vertex vertices[VERTICES_PER_WRITE];
    for (size_t first = 0; first < b->variant_count; first += VERTICES_PER_WRITE) {
        size_t count = MIN(b->variant_count - first, VERTICES_PER_WRITE);
        const variant *v = &b->variants[first];
        for (size_t i = 0; i < count; i++) vertices[i] = vertex_of(&b->points[v[i].point], &v[i].paint);
        TRY(blob_append(out, vertices, count * sizeof *vertices));
    }
    return blob_append(out, b->indices, b->index_count * sizeof *b->indices);
}

static fault *build(builder *b, blob *out) {
    ply_element *vertices = ply_find(b->file, "vertex"), *faces = ply_find(b->file, "face");
    if (!vertices || !vertices->rows) return fault_new(FAULT_bad_ply, "it has no vertices");
    if (!faces || !faces->rows) return fault_new(FAULT_bad_ply, "it has vertices, but a mesh also needs faces");
    if (vertices->rows > MAX_POINTS) return too_many("vertices", MAX_POINTS);
    if (faces->rows > MESH_MAX_TRIANGLES) return too_many("triangles", MESH_MAX_TRIANGLES);
    TRY(read_points(b, vertices));
    TRY(read_faces(b, faces));
    TRY(ply_finish(b->file));
    TRY(centre_and_scale(b));
    return write_mesh(b, smooth(b), out);
}

fault *mesh_read(const char *file, size_t size, blob *out) {
    AUTO_FREE builder *b = memory_new(sizeof *b);
    fault *f = ply_open(file, size, &b->file);
    if (!f) f = build(b, out);
    ply_close(&b->file);
    free(b->points);
    free(b->variants);
    free(b->indices);
    return f;
}
