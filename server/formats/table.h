/* A state in host memory, and its forms as a file. docs/data.md describes them. Any thread may call these. */
#pragma once

#include "base/blob.h"
#include "formats/layout.h"

#define TABLE_FORMATS "npz ply csv vtp"
/* The most that a file of a state may hold, also once it is unpacked. */
#define TABLE_MAX_BYTES ((size_t)16 << 30)

/* The options of a file that is read, and of one that is written. */
// clang-format off
#define TABLE_UP_RULE {"up", CHECK_STRING, .choices = "y z"}
#define TABLE_READ_RULES {"columns", .kind = CHECK_ANY}, {"decimal", CHECK_STRING, .choices = "point comma"}, TABLE_UP_RULE
#define TABLE_WRITE_RULES {"fields", .kind = CHECK_ANY}, TABLE_UP_RULE
// clang-format on

/* A field, image or array, with 32-bit values as engine_read gives them. */
typedef struct {
    layout layout;
    const void *values;
    void *owned; /* What table_free frees for it, if anything. */
} table_part;

/* Start with zeros. Its parts point into a model, which must outlast it. */
typedef struct {
    table_part parts[MODEL_MAX_FIELDS + MODEL_MAX_IMAGES + MODEL_MAX_ARRAYS + 4];
    int count;
    size_t rows; /* Of each part that is a field. */
    uint64_t step;
    double time;
    const model *model; /* Of a table that is to be written. */
    uint32_t *looks;    /* For PLY, two words a row, as render_looks gives them. table_free frees them. */
} table;

#define AUTO_TABLE __attribute__((cleanup(table_free)))

/* Reads a user's file, whose content decides its format. `t` arrives with a part for each field, image and array of the
 * model, with its present layout and no values. Those that the file has get values, which may point into the file.
 * `rows` and the fields' layouts become the file's; `rows` stays 0 if it has no field. */
fault *table_read(const char *file, size_t size, const model *m, json_t *options, table *t);
/* Checks the "format" of a file to be written, which may also be "npy", and its TABLE_WRITE_RULES, against a model. */
fault *table_check_options(const model *m, json_t *options, const char *path);
/* Whether checked options ask for a file with a row for each point, or ask for this field, image or array. */
bool table_wants_points(json_t *options);
bool table_wants(const model *m, json_t *options, const model_item *item);
/* Turns a part's vectors from y up to z up or back, if the options say z and its name is that of a vector in space. */
void table_turn(table_part *part, json_t *options, bool to_z);
/* Writes a table from snapshot_take, which had the same options, into an empty blob. It may free the parts' values. */
fault *table_write(table *t, json_t *options, blob *out);
/* The text of a PVD file, from a list of {"time", "file"}. The caller frees it. */
char *table_index(json_t *frames);
void table_free(table *t);
