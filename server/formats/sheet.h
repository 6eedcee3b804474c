/* The text of a CSV file: its cells, its numbers, and what its first lines tell about the rest. */
#pragma once

#include "formats/intake.h"

#include <csv.h>

/* What a number tells about the file's decimal mark. A doubtful mark, as in 1,234, may also set off thousands. */
typedef enum {
    SHEET_NO_MARK,
    SHEET_POINT,
    SHEET_COMMA,
    SHEET_DOUBTFUL_POINT,
    SHEET_DOUBTFUL_COMMA,
    SHEET_MARKS
} sheet_mark;

typedef struct {
    char delimiter; /* A space stands for any run of them. */
    char decimal;   /* The mark that the option "decimal" gives, or 0. */
} sheet_style;

typedef struct {
    sheet_style style;
    const char *body; /* The line of the first row. */
    size_t line;      /* Its number. */
    json_t *names;    /* For each column a string, or null, as intake_column has them. */
    bool headed;
} sheet;

/* sheet_cell.c */
/* Free it with csv_free. */
void sheet_start_parser(struct csv_parser *parser, char delimiter);
/* Whether a cell is a number, as programs or spreadsheets write one. A doubtful mark counts as the decimal one, unless
 * the style says otherwise. */
bool sheet_number(const char *text, size_t length, sheet_style style, double *value, sheet_mark *mark);
/* The length of the signs that make a line a comment, or 0. */
size_t sheet_comment_signs(const char *at, const char *end);
/* The start of the next line, after LF, CRLF or CR. */
const char *sheet_next_line(const char *at, const char *end);

/* sheet_survey.c */
/* Finds the delimiter, the header and the first row. The caller drops `names`, also after a fault. */
fault *sheet_survey(const intake *in, const char *file, size_t size, sheet *s);
