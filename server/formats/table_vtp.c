/* A state as VTK's XML PolyData, with its arrays appended raw, and the PVD index of a series of them. */
#include "formats/outflow.h"

#include <stdlib.h>
#include <string.h>

#define OPENING(type)                                \
    "<?xml version=\"1.0\"?>\n<VTKFile type=\"" type \
    "\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">\n"

/* The file's arrays are gone through twice: to declare them, and to append their values. */
typedef struct {
    const table *table;
    blob *out;
    bool appending;
    size_t offset;
} writing;

static fault *put_markup(const writing *w, const char *text) {
    return w->appending ? NULL : outflow_print(w->out, "%s", text);
}

static fault *put_array(writing *w, const char *name, const outflow_columns *columns, size_t rows) {
    static const char *const types[] = {[SCALAR_FLOAT] = "Float32", [SCALAR_INT] = "Int32", [SCALAR_UINT] = "UInt32"};
    uint64_t size = 4 * rows * columns->count, offset = w->offset;
    if (w->appending) {
        TRY(blob_append(w->out, &size, sizeof size));
        return outflow_binary(columns, rows, w->out);
    }
    w->offset += sizeof size + size;
    return outflow_print(
        w->out, "<DataArray type=\"%s\" Name=\"%s\" NumberOfComponents=\"%zu\" format=\"appended\" offset=\"%zu\"/>\n",
        types[columns->at->scalar], name, columns->count, (size_t)offset);
}

static fault *put_part(writing *w, const char *name, const table_part *part, int first, int end) {
    outflow_columns columns = {.count = 0};
    outflow_add(&columns, w->table, part, first, end);
    return put_array(w, name, &columns, w->table->rows);
}

/* The numbers step - less, 2 × step - less and so on. */
static fault *put_series(writing *w, const char *name, size_t count, size_t step, size_t less) {
    outflow_columns columns = {{{.scalar = SCALAR_INT, .stride = step, .offset = less, .bytes = 4}}, 1};
    return put_array(w, name, &columns, count);
}

static size_t cell_length(const table *t) {
    return t->model->strand_length && t->model->position->kind == ITEM_FIELD ? t->model->strand_length : 1;
}

static fault *put_arrays(writing *w) {
    const table *t = w->table;
    const table_part *position = &t->parts[1];
    size_t length = cell_length(t);
    TRY(put_markup(w, "<Points>\n"));
    TRY(put_part(w, "position", position, 0, 3));
    TRY(put_markup(w, "</Points>\n<PointData>\n"));
    for (const table_part *p = t->parts; p < t->parts + t->count; p++) {
        const model_item *field = p->layout.field;
        if (p != position) TRY(put_part(w, field->name, p, 0, field->type.components));
        else if (field->type.components > 3) TRY(put_part(w, "position_w", p, 3, 4));
    }
    TRY(put_markup(w, length > 1 ? "</PointData>\n<Lines>\n" : "</PointData>\n<Verts>\n"));
    TRY(put_series(w, "connectivity", t->rows, 1, 1));
    TRY(put_series(w, "offsets", t->rows / length, length, 0));
    return put_markup(w, length > 1 ? "</Lines>\n" : "</Verts>\n");
}

fault *table_vtp_write(const table *t, blob *out) {
    size_t length = cell_length(t);
    TRY(outflow_print(out,
                      OPENING("PolyData") "<PolyData>\n<FieldData>\n"
                                          "<DataArray type=\"Float64\" Name=\"TimeValue\" NumberOfTuples=\"1\" "
                                          "format=\"ascii\">%.17g</DataArray>\n</FieldData>\n"
                                          "<Piece NumberOfPoints=\"%zu\" NumberOf%s=\"%zu\">\n",
                      t->time, t->rows, length > 1 ? "Lines" : "Verts", t->rows / length));
    TRY(put_arrays(&(writing){t, .out = out}));
    TRY(outflow_print(out, "</Piece>\n</PolyData>\n<AppendedData encoding=\"raw\">\n_"));
    TRY(put_arrays(&(writing){t, out, .appending = true}));
    return outflow_print(out, "\n</AppendedData>\n</VTKFile>\n");
}

char *table_index(json_t *frames) {
    char *text;
    size_t size, i;
    json_t *frame;
    FILE *out = memory_stream(&text, &size);
    fputs(OPENING("Collection") "<Collection>\n", out);
    json_array_foreach(frames, i, frame) {
        AUTO_FREE char *time = json_text(json_object_get(frame, "time"), false);
        fprintf(out, "<DataSet timestep=\"%.*s\" file=\"", (int)strcspn(time, "\n"), time);
        for (const char *c = json_string_at(frame, "file"); *c; c++)
            fprintf(out, strchr("&<\"", *c) ? "&#%d;" : "%c", *c);
        fputs("\"/>\n", out);
    }
    fputs("</Collection>\n</VTKFile>\n", out);
    fclose(out);
    return text;
}
