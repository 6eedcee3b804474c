/* What the readers of a state's formats share: they list their columns, have them matched to the model's fields, and
 * then hand over the values. */
#pragma once

#include "formats/binary.h"
#include "formats/table.h"

#define INTAKE_MAX_ROWS ((size_t)1 << 28)
/* Stands for an id that can't order its row. */
#define INTAKE_NO_ID UINT32_MAX

typedef struct {
    const char *name; /* NULL if the file names no columns. "" for one that has no use, such as a row index. */
    size_t width;     /* Values a row. */

    /* intake_match sets these. */
    table_part *part; /* NULL if it is skipped. */
    size_t component; /* The first that it fills. */
    check_rule rule;
    bool ids;

    /* For intake_copy: where its first value is, and the bytes to the next row and to the row's next value. */
    const char *data;
    size_t row_stride, stride;
    binary_type type;
    bool levels; /* Its values run up to 255 for 1. */
} intake_column;

typedef struct {
    const model *model;
    json_t *options;
    table *table;
    fault_code code;        /* Of a broken file. */
    const char *noun, *row; /* What the format calls a column and a row. */
    bool mesh;              /* It may have texture coordinates. */
    bool archive;           /* A field's own name comes before that of a component. */

    table_part ids;
    /* By part: a bit for each component that a column fills, and for each that the option "columns" sets. */
    struct {
        unsigned filled, constant;
        uint32_t constants[4];
    } plans[MODEL_MAX_ITEMS];
} intake;

/* intake_match.c */
/* Whether a column of this name would have a use. */
bool intake_knows(const intake *in, const char *name);
/* Gives each column its field, and checks that the fields are whole. */
fault *intake_match(intake *in, intake_column *columns, size_t count);

/* intake.c */
table_part *intake_part(const intake *in, const model_item *item);
fault *intake_check_rows(const intake *in, size_t rows);
/* Makes room for this many rows in the columns' fields. */
fault *intake_reserve(intake *in, const intake_column *columns, size_t count, size_t rows);
/* In place of intake_reserve and intake_put, for binary columns. With `lasting`, the table may point into them. */
fault *intake_copy(intake *in, const intake_column *columns, size_t count, size_t rows, bool lasting);
/* Moves rows towards the start, over a gap. */
void intake_move(intake *in, size_t to, size_t from, size_t rows);
/* Why intake_put has refused a value. The caller frees the text. */
char *intake_objection(const intake_column *c, double value);
/* Sets the rows, fills in the constants, orders the rows by id, and turns them to y up. */
fault *intake_finish(intake *in, size_t rows);

/* Stores the i-th value of a column that isn't skipped, or gives false if its field can't hold it. */
static inline bool intake_put(const intake_column *c, size_t row, size_t i, double value) {
    uint32_t *word = (uint32_t *)c->part->owned + row * (size_t)c->rule.components + c->component + i;
    if (binary_store(value, &c->rule, word)) return true;
    *word = INTAKE_NO_ID;
    return c->ids;
}

/* The readers, in table_FORMAT.c. */
fault *table_numpy_read_array(intake *in, const char *file, size_t size);
fault *table_numpy_read_archive(intake *in, const char *file, size_t size);
fault *table_ply_read(intake *in, const char *file, size_t size);
fault *table_csv_read(intake *in, const char *file, size_t size);
