/* The rows of a CSV file as a state. Threads take pieces of it, and the gaps between their rows are closed afterwards.
 */
#include "formats/crew.h"
#include "formats/sheet.h"

#include <stdlib.h>
#include <sys/param.h>

enum { PIECE_BYTES = 1 << 20, QUOTED = 40 };

/* A cell, for a message. */
typedef struct {
    size_t line, column; /* Lines count from 1. */
    char text[QUOTED + 1];
} sighting;

typedef struct {
    const char *start, *end;
    size_t line, lines, first_row, rows;
    sighting marks[SHEET_MARKS]; /* The first of each. */
} piece;

typedef struct {
    intake *in;
    sheet sheet;
    intake_column *columns;
    size_t width, used; /* Of the columns: all, and those that fill a field. */
    piece *pieces;
    size_t piece_count;
} reading;

/* The state of one thread's parser. */
typedef struct {
    const reading *job;
    piece piece;
    size_t line;
    int last_end;         /* The character that ended the last line. */
    size_t cells, filled; /* Of the row: so far, and up to the last that isn't empty. */
    size_t stored;
    bool comment, summary;
    sighting bad; /* The row's first cell that has no fitting number. */
    fault *failure;
} scan;

static void release(reading *job) {
    json_decref(job->sheet.names);
    free(job->columns);
    free(job->pieces);
}

static void note(sighting *s, size_t line, size_t column, const char *text, size_t length) {
    if (s->line) return;
    *s = (sighting){line, column, ""};
    if (length) memcpy(s->text, text, MIN(length, QUOTED));
}

static fault *refuse(const reading *job, const sighting *s, const char *cause) {
    const char *name = job->columns[s->column].name;
    if (name) return fault_new(FAULT_bad_csv, "line %zu, column %.80s: %s", s->line, name, cause);
    return fault_new(FAULT_bad_csv, "line %zu, column %zu: %s", s->line, s->column + 1, cause);
}

static fault *refuse_cell(const reading *job, const sighting *s) {
    double value;
    AUTO_FREE char *cause =
        !*s->text ? memory_format("the cell is empty; give a number, or remove the row")
        : sheet_number(s->text, strlen(s->text), job->sheet.style, &value, &(sheet_mark){0}) && strlen(s->text) < QUOTED
            ? intake_objection(&job->columns[s->column], value)
            : memory_format("\"%s\" is not a number; give one, or remove the row", s->text);
    return refuse(job, s, cause);
}

/* The line ends before the last character. */
static size_t count_breaks(const char *text, size_t length) {
    size_t breaks = 0;
    for (size_t i = 1; i < length; i++) breaks += (text[i - 1] == '\n') | ((text[i - 1] == '\r') & (text[i] != '\n'));
    return breaks;
}

/* Whether a row's label shows that it sums up the others. */
static bool is_summary(const char *text, size_t length) {
    static const char *const labels[] = {"total", "totals", "grand total", "sum", "summe", "mean", "average"};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (length == strlen(labels[i]) && strncasecmp(text, labels[i], length) == 0) return true;
    return false;
}

static void take_number(scan *s, size_t column, const char *text, size_t length) {
    const intake_column *c = &s->job->columns[column];
    double value;
    sheet_mark mark;
    if (!sheet_number(text, length, s->job->sheet.style, &value, &mark)) value = NAN;
    else if (!c->ids) note(&s->piece.marks[mark], s->line, column, text, length);
    if (intake_put(c, s->piece.first_row + s->piece.rows, 0, value)) s->stored++;
    else note(&s->bad, s->line, column, text, length);
}

static void take_cell(void *data, size_t length, void *context) {
    scan *s = context;
    const char *text = data;
    if (s->failure || (!length && s->job->sheet.style.delimiter == ' ')) return;
    size_t column = s->cells++;
    if (length && !s->filled && *text > '9') s->summary = is_summary(text, length);
    if (length && !column) s->comment = sheet_comment_signs(text, text + length);
    if (length) s->filled = s->cells;
    if (!s->comment && column < s->job->width && s->job->columns[column].part) take_number(s, column, text, length);
    else s->line += count_breaks(text, length);
}

static fault *check_row(const scan *s) {
    const reading *job = s->job;
    if (s->summary)
        return fault_new(FAULT_bad_csv, "line %zu sums up other rows, and is no particle; remove it", s->line);
    if (s->filled > job->width || (s->cells < job->width && s->stored < job->used) ||
        (s->cells < job->width && job->sheet.style.delimiter == ' '))
        return fault_new(FAULT_bad_csv, "line %zu has %zu value%s, but %s %zu; %s", s->line, s->filled,
                         s->filled == 1 ? "" : "s", job->sheet.headed ? "the header has" : "most lines have",
                         job->width,
                         s->filled > job->width && job->sheet.style.delimiter == ','
                             ? "if its numbers have commas, quote them, or put semicolons between them"
                             : "give it one for each column, or remove it");
    return s->bad.line ? refuse_cell(job, &s->bad) : NULL;
}

static void end_row(int ending, void *context) {
    scan *s = context;
    if (s->failure) return;
    if (s->filled && !s->comment && !(s->failure = check_row(s))) s->piece.rows++;
    s->line += ending != '\n' || s->last_end != '\r' || s->cells;
    s->last_end = ending;
    s->cells = s->filled = s->stored = s->bad.line = 0;
    s->comment = s->summary = false;
}

static fault *read_piece(void *context, size_t index) {
    const reading *job = context;
    scan s = {job, job->pieces[index], .line = job->pieces[index].line};
    struct csv_parser parser;
    sheet_start_parser(&parser, job->sheet.style.delimiter);
    csv_parse(&parser, s.piece.start, (size_t)(s.piece.end - s.piece.start), take_cell, end_row, &s);
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser, take_cell, end_row, &s) != 0 && !s.failure)
        s.failure = fault_new(FAULT_bad_csv, "line %zu opens a quote that never ends; close or remove it", s.line);
    csv_free(&parser);
    job->pieces[index] = s.piece;
    return s.failure;
}

static bool has_odd_quotes(const char *at, const char *end) {
    unsigned char odd = 0;
    for (at = memchr(at, '"', (size_t)(end - at)); at && at < end; at++) odd ^= *at == '"';
    return odd;
}

/* A piece ends at a line's end, but not within quotes. */
static void cut_pieces(reading *job, const char *end) {
    const char *at = job->sheet.body;
    job->pieces = memory_new(((size_t)(end - at) / PIECE_BYTES + 1) * sizeof(piece));
    while (at < end) {
        piece *p = &job->pieces[job->piece_count++];
        *p = (piece){.start = at, .end = sheet_next_line(at + MIN(end - at, PIECE_BYTES), end)};
        for (bool open = has_odd_quotes(at, p->end); open && p->end < end; open ^= has_odd_quotes(at, p->end))
            p->end = sheet_next_line(at = p->end, end);
        at = p->end;
    }
}

static fault *count_lines(void *context, size_t index) {
    piece *p = &((reading *)context)->pieces[index];
    p->lines = 1 + count_breaks(p->start, (size_t)(p->end - p->start));
    return NULL;
}

/* Gives each piece its first line, and room for as many rows as it can have and one that fails. Returns the sum. */
static size_t place_pieces(reading *job) {
    crew_run(job->piece_count, count_lines, job);
    size_t line = job->sheet.line, rows = 0;
    for (piece *p = job->pieces; p < job->pieces + job->piece_count; line += p++->lines) {
        p->line = line;
        p->first_row = rows;
        rows += MIN(p->lines, (size_t)(p->end - p->start) / MAX(job->used, 1) + 2);
    }
    return rows;
}

static const sighting *first_mark(const reading *job, sheet_mark mark) {
    for (const piece *p = job->pieces; p < job->pieces + job->piece_count; p++)
        if (p->marks[mark].line) return &p->marks[mark];
    return NULL;
}

/* Other numbers must bear out that a doubtful mark is the decimal one. A point needs that only among semicolons. */
static fault *check_marks(const reading *job) {
    const sighting *point = first_mark(job, SHEET_POINT), *comma = first_mark(job, SHEET_COMMA);
    sheet_style style = job->sheet.style;
    const sighting *stray = style.decimal == '.' ? comma : style.decimal == ',' ? point : NULL;
    if (point && comma && !style.decimal) stray = point->line > comma->line ? point : comma;
    if (stray) {
        AUTO_FREE char *cause =
            memory_format("\"%s\" has a decimal %s, but the file has decimal %ss; use one of them", stray->text,
                          stray == point ? "point" : "comma", stray == point ? "comma" : "point");
        return refuse(job, stray, cause);
    }
    const sighting *doubtful = comma ? NULL : first_mark(job, SHEET_DOUBTFUL_COMMA);
    if (!doubtful && (comma || (!point && style.delimiter == ';'))) doubtful = first_mark(job, SHEET_DOUBTFUL_POINT);
    if (!doubtful) return NULL;
    AUTO_FREE char *cause = memory_format("\"%s\" could have three decimals or be in the thousands; say which mark is "
                                          "the decimal one, with decimal=point or decimal=comma",
                                          doubtful->text);
    return refuse(job, doubtful, cause);
}

static fault *match(reading *job) {
    job->width = json_array_size(job->sheet.names);
    job->columns = memory_new(job->width * sizeof *job->columns);
    for (size_t i = 0; i < job->width; i++)
        job->columns[i] = (intake_column){json_string_value(json_array_get(job->sheet.names, i)), .width = 1};
    TRY(intake_match(job->in, job->columns, job->width));
    for (size_t i = 0; i < job->width; i++) job->used += job->columns[i].part != NULL;
    return NULL;
}

fault *table_csv_read(intake *in, const char *file, size_t size) {
    __attribute__((cleanup(release))) reading job = {.in = in};
    in->code = FAULT_bad_csv;
    TRY(sheet_survey(in, file, size, &job.sheet));
    TRY(match(&job));
    cut_pieces(&job, file + size);
    TRY(intake_reserve(in, job.columns, job.width, place_pieces(&job)));
    TRY(crew_run(job.piece_count, read_piece, &job));
    TRY(check_marks(&job));
    size_t rows = 0;
    for (const piece *p = job.pieces; p < job.pieces + job.piece_count; rows += p++->rows)
        intake_move(in, rows, p->first_row, p->rows);
    return intake_finish(in, rows);
}
