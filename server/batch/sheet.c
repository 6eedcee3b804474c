#include "batch/sheet.h"

#include "base/blob.h"

#include <csv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    json_t *header, *row; /* The row is NULL while the header is read. */
    size_t column;
    sheet_listener *listener;
    void *context;
} reader;

static json_t *value_of(const char *text) {
    char *end;
    double number = strtod(text, &end);
    return !*text ? json_null() : *end || !isfinite(number) ? json_string(text) : json_from_double(number);
}

static void on_cell(void *text, size_t size, void *context) {
    reader *r = context;
    if (!r->row) json_array_append_new(r->header, json_string(text));
    else json_object_set_new(r->row, json_string_value(json_array_get(r->header, r->column++)), value_of(text));
}

static void on_line(int terminator, void *context) {
    reader *r = context;
    if (r->row) r->listener(r->context, r->row);
    json_decref(r->row);
    r->row = json_object();
    r->column = 0;
}

fault *sheet_read(const char *path, sheet_listener *listener, void *context) {
    AUTO_BLOB blob *file = NULL;
    TRY(blob_open(path, &file));
    TRY(blob_map(file));
    reader r = {.header = json_array(), .listener = listener, .context = context};
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL);
    csv_parse(&parser, file->data, file->size, on_cell, on_line, &r);
    csv_fini(&parser, on_cell, on_line, &r);
    csv_free(&parser);
    json_decref(r.header);
    json_decref(r.row);
    return NULL;
}

static void write_cell(FILE *out, json_t *value) {
    if (json_is_null(value)) return;
    const char *string = json_string_value(value);
    AUTO_FREE char *text = string ? memory_format("%s%s", *string && strchr("=+-@\t\r", *string) ? "'" : "", string)
                                  : json_text(value, false);
    if (strpbrk(text, ",;\"\t\r\n")) csv_fwrite(out, text, strlen(text));
    else fputs(text, out);
}

void sheet_write_row(FILE *out, json_t *cells) {
    for (size_t i = 0; i < json_array_size(cells); i++) {
        if (i) fputc(',', out);
        write_cell(out, json_array_get(cells, i));
    }
    fputc('\n', out);
}
