/* What the writers of points share: rows of columns, which threads encode while the table's memory is given back. */
#pragma once

#include "formats/columns.h"
#include "formats/table.h"

/* For a view of texels too, and with the id and the looks. */
enum { OUTFLOW_MAX_COLUMNS = MODEL_MAX_COMPONENTS + 8 };

typedef struct {
    columns_name name;
    scalar scalar;
    uint32_t *words; /* Of the whole field. NULL for the numbers (row + 1) × stride - offset. */
    size_t stride, offset;
    size_t bytes; /* That a binary file takes of each word. */
    bool last;    /* No later column reads these words. */
} outflow_column;

typedef struct {
    outflow_column at[OUTFLOW_MAX_COLUMNS];
    size_t count;
} outflow_columns;

/* Adds the components of a part, from `first` up to `end`. */
void outflow_add(outflow_columns *columns, const table *t, const table_part *part, int first, int end);
/* Append the rows. */
fault *outflow_binary(const outflow_columns *columns, size_t rows, blob *out);
fault *outflow_text(const outflow_columns *columns, size_t rows, blob *out);
fault *outflow_print(blob *out, const char *format, ...) PRINTF_LIKE(2);

/* table_vtp.c */
fault *table_vtp_write(const table *t, blob *out);
