/* The CSV files of a job's output. Any thread may call these. */
#pragma once

#include "base/json.h"

/* Borrows a row: an object with the header's keys, and a number, a string or null for each. */
typedef void sheet_listener(void *context, json_t *row);

fault *sheet_read(const char *path, sheet_listener *listener, void *context);
/* Writes a list of values as a line, so that no spreadsheet takes a string for a formula. */
void sheet_write_row(FILE *out, json_t *cells);
