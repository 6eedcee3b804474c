#include "formats/outflow.h"

#include "formats/crew.h"
#include "formats/decimal.h"
#include "formats/pages.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { PIECE_BYTES = 1 << 18, PIECES = CREW_MOST };

/* Gives the end of what it has written. */
typedef char *encoder(const outflow_columns *columns, size_t first, size_t end, char *out);

/* Pieces that are encoded together. */
typedef struct {
    char *bytes;
    size_t sizes[PIECES];
    size_t first, end; /* Its rows. */
} batch;

typedef struct {
    const outflow_columns *columns;
    encoder *encode;
    size_t piece_rows;
    blob *out;
    batch ready, next;
} flow;

void outflow_add(outflow_columns *columns, const table *t, const table_part *part, int first, int end) {
    const model_item *field = part->layout.field;
    for (int c = first; c < end; c++)
        columns->at[columns->count++] =
            (outflow_column){columns_name_of(t->model, field, c), field->type.scalar, part->owned,
                             (size_t)field->type.components,      (size_t)c,          4,
                             c + 1 == field->type.components};
}

static char *encode_binary(const outflow_columns *columns, size_t first, size_t end, char *out) {
    size_t row_size = 0;
    for (size_t i = 0; i < columns->count; i++) row_size += columns->at[i].bytes;
    char *start = out;
    for (size_t i = 0; i < columns->count; start += columns->at[i++].bytes) {
        const outflow_column c = columns->at[i];
        for (size_t row = first; row < end; row++) {
            uint32_t word = c.words ? c.words[row * c.stride + c.offset] : (uint32_t)((row + 1) * c.stride - c.offset);
            if (c.bytes == 4) memcpy(start + (row - first) * row_size, &word, 4);
            else memcpy(start + (row - first) * row_size, &word, 3);
        }
    }
    return out + (end - first) * row_size;
}

static char *encode_text(const outflow_columns *columns, size_t first, size_t end, char *out) {
    for (size_t row = first; row < end; row++) {
        for (const outflow_column *c = columns->at; c < columns->at + columns->count; c++) {
            union {
                uint32_t u;
                int32_t i;
                float f;
            } word = {c->words[row * c->stride + c->offset]};
            out = c->scalar == SCALAR_FLOAT
                      ? decimal_put_float(out, word.f)
                      : decimal_put_whole(out, c->scalar == SCALAR_INT ? word.i : (int64_t)word.u);
            *out++ = ',';
        }
        out[-1] = '\n';
    }
    return out;
}

static fault *append_ready(const flow *f) {
    for (const outflow_column *c = f->columns->at; c < f->columns->at + f->columns->count; c++)
        if (c->last) pages_release(c->words, 4 * c->stride * f->ready.first, 4 * c->stride * f->ready.end);
    for (size_t i = 0; i < PIECES; i++) TRY(blob_append(f->out, f->ready.bytes + i * PIECE_BYTES, f->ready.sizes[i]));
    return NULL;
}

/* One thread appends a batch while the others encode the next. */
static fault *advance(void *context, size_t index) {
    flow *f = context;
    if (!index--) return append_ready(f);
    size_t first = f->next.first + index * f->piece_rows;
    char *start = f->next.bytes + index * PIECE_BYTES;
    f->next.sizes[index] =
        (size_t)(f->encode(f->columns, first, MIN(first + f->piece_rows, f->next.end), start) - start);
    return NULL;
}

static fault *pour(const outflow_columns *columns, size_t rows, encoder *encode, size_t value_room, blob *out) {
    AUTO_FREE char *bytes = memory_checked(malloc(2 * PIECES * PIECE_BYTES));
    flow f = {columns,
              encode,
              PIECE_BYTES / (value_room * columns->count),
              out,
              {.bytes = bytes + PIECES * PIECE_BYTES},
              {.bytes = bytes}};
    while (f.ready.first < rows) {
        f.next.end = MIN(f.next.first + PIECES * f.piece_rows, rows);
        TRY(crew_run(1 + howmany(f.next.end - f.next.first, f.piece_rows), advance, &f));
        char *spare = f.ready.bytes;
        f.ready = f.next;
        f.next = (batch){spare, .first = f.ready.end};
    }
    return NULL;
}

fault *outflow_binary(const outflow_columns *columns, size_t rows, blob *out) {
    return pour(columns, rows, encode_binary, 4, out);
}

fault *outflow_text(const outflow_columns *columns, size_t rows, blob *out) {
    return pour(columns, rows, encode_text, DECIMAL_ROOM, out);
}

fault *outflow_print(blob *out, const char *format, ...) {
    AUTO_FREE char *text = NULL;
    size_t size;
    FILE *stream = memory_stream(&text, &size);
    va_list args;
    va_start(args, format);
    vfprintf(stream, format, args);
    va_end(args);
    fclose(stream);
    return blob_append(out, text, size);
}
