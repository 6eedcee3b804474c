/* A state as an NPZ, CSV or PLY file. */
#include "formats/npy.h"
#include "formats/npz.h"
#include "formats/outflow.h"

#include <inttypes.h>
#include <string.h>

static fault *write_npz(const table *t, blob *out) {
    AUTO_NPZ npz *z = NULL;
    TRY(npz_create(out, &z));
    for (const table_part *p = t->parts; p < t->parts + t->count; p++)
        TRY(npz_spend(z, p->layout.field->name, npy_header(&p->layout), p->owned, 4 * layout_values(&p->layout)));
    return npz_finish(z);
}

static void add_parts(outflow_columns *columns, const table *t, int first, int end) {
    for (const table_part *p = t->parts + first; p < t->parts + end; p++)
        outflow_add(columns, t, p, 0, p->layout.field->type.components);
}

static fault *write_csv(const table *t, blob *out) {
    outflow_columns columns = {.count = 0};
    add_parts(&columns, t, 0, t->count);
    for (size_t i = 0; i < columns.count; i++)
        TRY(outflow_print(out, "%s%c", columns.at[i].name.text, i + 1 < columns.count ? ',' : '\n'));
    return outflow_text(&columns, t->rows, out);
}

/* A field keeps its name where the look would want the same. */
static void add_looks(outflow_columns *columns, const table *t) {
    const model_items *items = model_items_of(t->model, t->model->position->kind);
    size_t before = columns->count;
    if (!model_find(items, "red") && !model_find(items, "green") && !model_find(items, "blue"))
        columns->at[columns->count++] = (outflow_column){.words = t->looks, .stride = 2, .bytes = 3};
    static const columns_name sizes[] = {{"radius"}, {"pscale"}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const model_item *same = model_find(items, sizes[i].text);
        if (!same || same->type.components > 1)
            columns->at[columns->count++] = (outflow_column){sizes[i], SCALAR_FLOAT, t->looks, 2, 1, .bytes = 4};
    }
    if (columns->count > before) columns->at[columns->count - 1].last = true;
}

static fault *write_ply(const table *t, json_t *options, blob *out) {
    static const char *const types[] = {[SCALAR_FLOAT] = "float", [SCALAR_INT] = "int", [SCALAR_UINT] = "uint"};
    outflow_columns columns = {.count = 0};
    /* Some readers take the first three properties for the position, so the id comes after the fields. */
    add_parts(&columns, t, 1, t->count);
    add_parts(&columns, t, 0, 1);
    add_looks(&columns, t);
    const char *up = json_string_at(options, "up");
    TRY(outflow_print(out,
                      "ply\nformat binary_little_endian 1.0\ncomment Shoal, step %" PRIu64
                      ", time %.17g, %s up\nelement vertex %zu\n",
                      t->step, t->time, up ? up : "y", t->rows));
    for (const outflow_column *c = columns.at; c < columns.at + columns.count; c++) {
        if (c->bytes == 3) TRY(outflow_print(out, "property uchar red\nproperty uchar green\nproperty uchar blue\n"));
        else TRY(outflow_print(out, "property %s %s\n", types[c->scalar], c->name.text));
    }
    TRY(outflow_print(out, "end_header\n"));
    return outflow_binary(&columns, t->rows, out);
}

fault *table_write(table *t, json_t *options, blob *out) {
    json_t *format = json_object_get(options, "format");
    if (json_string_is(format, "ply")) return write_ply(t, options, out);
    if (json_string_is(format, "csv")) return write_csv(t, out);
    return json_string_is(format, "vtp") ? table_vtp_write(t, out) : write_npz(t, out);
}
