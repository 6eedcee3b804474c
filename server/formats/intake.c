#include "formats/intake.h"

#include "formats/crew.h"
#include "formats/npy.h"
#include "formats/npz.h"
#include "formats/pages.h"
#include "formats/ply.h"

#include <stdlib.h>
#include <sys/param.h>

enum { BLOCK_ROWS = 1 << 12, TASK_ROWS = 1 << 17, RADIX_BITS = 11, RADIX = 1 << RADIX_BITS };

static size_t components_of(const table_part *part) { return (size_t)part->layout.field->type.components; }

table_part *intake_part(const intake *in, const model_item *item) {
    table_part *part = in->table->parts;
    while (part->layout.field != item) part++;
    return part;
}

fault *intake_check_rows(const intake *in, size_t rows) {
    if (rows <= INTAKE_MAX_ROWS && 4 * rows * (size_t)in->model->words <= TABLE_MAX_BYTES) return NULL;
    return fault_new(FAULT_too_large, "the file has %zu rows, which is more than a session can hold", rows);
}

static void reserve(table_part *part, size_t rows) {
    if (!part->values) part->values = part->owned = pages_new(4 * rows * components_of(part));
}

fault *intake_reserve(intake *in, const intake_column *columns, size_t count, size_t rows) {
    TRY(intake_check_rows(in, rows));
    for (const intake_column *c = columns; c < columns + count; c++)
        if (c->part) reserve(c->part, rows);
    return NULL;
}

char *intake_objection(const intake_column *c, double value) {
    const model_item *field = c->part->layout.field;
    if (!isfinite(value))
        return memory_format("%s is not finite; give a number, or remove the row", isnan(value) ? "NaN" : "infinity");
    return memory_format("%.10g does not fit %s, whose type is %s", value, field->name, field->type.glsl);
}

typedef struct {
    const intake *in;
    const intake_column *columns;
    size_t count, rows;
} copying;

static fault *refuse(const intake *in, const intake_column *c, size_t number, size_t row, double value) {
    AUTO_FREE char *objection = intake_objection(c, value);
    if (c->name) return fault_new(in->code, "%s %zu, %s %s: %s", in->row, row, in->noun, c->name, objection);
    return fault_new(in->code, "%s %zu, column %zu: %s", in->row, row, number, objection);
}

static fault *copy_block(const copying *job, size_t number, size_t first, size_t last) {
    const intake_column c = job->columns[number];
    if (!c.part || c.part->values == c.data) return NULL;
    for (size_t row = first; row < last; row++) {
        for (size_t i = 0; i < c.width; i++) {
            double value = binary_load(c.data + row * c.row_stride + i * c.stride, c.type);
            if (c.levels) value /= UINT8_MAX;
            if (!intake_put(&c, row, i, value)) return refuse(job->in, &job->columns[number], number, row, value);
        }
    }
    return NULL;
}

/* A block's rows stay in the cache from one column to the next. */
static fault *copy_rows(void *context, size_t index) {
    const copying *job = context;
    size_t end = MIN((index + 1) * TASK_ROWS, job->rows);
    for (size_t first = index * TASK_ROWS; first < end; first += BLOCK_ROWS)
        for (size_t c = 0; c < job->count; c++) TRY(copy_block(job, c, first, MIN(first + BLOCK_ROWS, end)));
    return NULL;
}

static bool usable_as_is(const intake_column *c, size_t rows) {
    type t = c->part->layout.field->type;
    return c->width == (size_t)t.components && layout_is_native(&c->part->layout, c->type) &&
           c->row_stride == 4 * c->width && (c->width == 1 || c->stride == 4) &&
           (t.scalar != SCALAR_FLOAT || binary_floats_fit(c->data, rows * c->width, &c->rule));
}

fault *intake_copy(intake *in, const intake_column *columns, size_t count, size_t rows, bool lasting) {
    for (const intake_column *c = columns; lasting && c < columns + count; c++)
        if (c->part && usable_as_is(c, rows)) c->part->values = c->data;
    TRY(intake_reserve(in, columns, count, rows));
    return crew_run(howmany(rows, TASK_ROWS), copy_rows, &(copying){in, columns, count, rows});
}

static void move_rows(table_part *part, size_t to, size_t from, size_t rows) {
    if (!part->owned || to == from) return;
    size_t size = 4 * components_of(part);
    memmove((char *)part->owned + to * size, (char *)part->owned + from * size, rows * size);
}

void intake_move(intake *in, size_t to, size_t from, size_t rows) {
    for (int i = 0; i < in->table->count; i++) move_rows(&in->table->parts[i], to, from, rows);
    move_rows(&in->ids, to, from, rows);
}

static uint32_t id_at(const intake *in, size_t row) {
    uint32_t id;
    memcpy(&id, (const char *)in->ids.values + 4 * row, sizeof id);
    return id;
}

/* Whether the ids are all there, and rise in this order of the rows, or for NULL in the file's. */
static bool ids_rise(const intake *in, const uint32_t *order, size_t rows) {
    int64_t last = -1;
    for (size_t i = 0; i < rows; i++) {
        uint32_t id = id_at(in, order ? order[i] : i);
        if (id <= last || id == INTAKE_NO_ID) return false;
        last = id;
    }
    return true;
}

/* The rows by id, from a radix sort. The caller frees them. */
static uint32_t *sort_rows(const intake *in, size_t rows) {
    uint32_t *order = pages_new(4 * rows), *next = pages_new(4 * rows);
    for (size_t row = 0; row < rows; row++) order[row] = (uint32_t)row;
    for (int shift = 0; shift < 32; shift += RADIX_BITS) {
        uint32_t starts[RADIX + 1] = {0}, *sorted = next;
        for (size_t row = 0; row < rows; row++) starts[(id_at(in, row) >> shift) % RADIX + 1]++;
        for (size_t digit = 1; digit < RADIX; digit++) starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < rows; i++) sorted[starts[(id_at(in, order[i]) >> shift) % RADIX]++] = order[i];
        next = order;
        order = sorted;
    }
    free(next);
    return order;
}

static void reorder(table_part *part, const uint32_t *order, size_t rows) {
    size_t size = 4 * components_of(part);
    char *sorted = pages_new(rows * size);
    for (size_t i = 0; i < rows; i++) memcpy(sorted + i * size, (const char *)part->values + order[i] * size, size);
    free(part->owned);
    part->values = part->owned = sorted;
}

static void fill_constants(intake *in, const model_item *field, size_t rows) {
    table_part *part = intake_part(in, field);
    size_t index = (size_t)(field - in->model->fields.at), components = components_of(part);
    for (size_t c = 0; c < components; c++) {
        if (!(in->plans[index].constant >> c & 1)) continue;
        reserve(part, rows);
        for (size_t row = 0; row < rows; row++)
            ((uint32_t *)part->owned)[row * components + c] = in->plans[index].constants[c];
    }
}

fault *intake_finish(intake *in, size_t rows) {
    const model *m = in->model;
    if (!rows) return fault_new(in->code, "the file has no rows; a state needs at least one particle");
    AUTO_FREE uint32_t *order = in->ids.values && !ids_rise(in, NULL, rows) ? sort_rows(in, rows) : NULL;
    bool sorts = order && ids_rise(in, order, rows);
    in->table->rows = rows;
    for (const model_item *field = m->fields.at; field < m->fields.at + m->fields.count; field++) {
        table_part *part = intake_part(in, field);
        part->layout.sizes[0] = rows;
        fill_constants(in, field, rows);
        if (part->values && sorts) reorder(part, order, rows);
        if (part->values) table_turn(part, in->options, false);
    }
    return NULL;
}

static fault *read_any(intake *in, const char *file, size_t size) {
    if (npz_recognises(file, size)) return table_numpy_read_archive(in, file, size);
    if (!in->model->fields.count)
        return fault_new(FAULT_bad_archive, "this model has no particles, so its state must be an NPZ file");
    if (npy_recognises(file, size)) return table_numpy_read_array(in, file, size);
    return (ply_recognises(file, size) ? table_ply_read : table_csv_read)(in, file, size);
}

fault *table_read(const char *file, size_t size, const model *m, json_t *options, table *t) {
    intake in = {m, options, t, .noun = "column", .row = "row"};
    if (m->fields.count) TRY(model_point_field(m, "id", &in.ids.layout.field));
    fault *f = read_any(&in, file, size);
    free(in.ids.owned);
    return f;
}
