/* Reads the first lines of a CSV file, to tell its delimiter, and its titles and header from its rows. */
#include "formats/sheet.h"

#include <stdlib.h>
#include <sys/param.h>

enum { MAX_LINES = 256, MAX_SAMPLE = 1 << 20, MAX_COLUMNS = 1024 };

static const char delimiters[] = ";\t,| ";

typedef struct {
    const char *start, *end; /* Without the signs that start a comment. */
    size_t number;
    bool comment;
    json_t *cells;  /* Without empty ones at the end. */
    size_t numbers; /* How many of them are. */
} line;

typedef struct {
    const intake *in;
    sheet_style style;
    line lines[MAX_LINES]; /* Those that aren't empty. */
    size_t count;
} sample;

typedef struct {
    json_t *cells;
    char delimiter;
} splitting;

static void release(sample *s) {
    for (size_t i = 0; i < s->count; i++) json_decref(s->lines[i].cells);
}

static const char *cell(json_t *cells, size_t index) {
    const char *text = json_string_value(json_array_get(cells, index));
    return text ? text : "";
}

static void add_cell(void *text, size_t length, void *context) {
    splitting *job = context;
    if (length || job->delimiter != ' ')
        json_array_append_new(job->cells, json_stringn_nocheck(length ? text : "", length));
}

static json_t *split(const line *l, char delimiter) {
    struct csv_parser parser;
    splitting job = {json_array(), delimiter};
    sheet_start_parser(&parser, delimiter);
    csv_parse(&parser, l->start, (size_t)(l->end - l->start), add_cell, NULL, &job);
    csv_fini(&parser, add_cell, NULL, &job);
    csv_free(&parser);
    for (size_t n = json_array_size(job.cells); n && !*cell(job.cells, n - 1); n--) json_array_remove(job.cells, n - 1);
    return job.cells;
}

/* The words for a missing one count, so that a row of them is refused and not taken for a header. */
static bool is_number(const sample *s, const char *text) {
    static const char *const missing[] = {"NA", "N/A", "null", "None"};
    for (size_t i = 0; i < COUNT_OF(missing); i++)
        if (strcasecmp(text, missing[i]) == 0) return true;
    return sheet_number(text, strlen(text), s->style, &(double){0}, &(sheet_mark){0});
}

/* Gives how many numbers the lines have with this delimiter. */
static size_t split_all(sample *s, char delimiter) {
    size_t total = 0;
    s->style.delimiter = delimiter;
    for (line *l = s->lines; l < s->lines + s->count; l++) {
        json_decref(l->cells);
        l->cells = split(l, delimiter);
        l->numbers = 0;
        for (size_t i = 0; !l->comment && i < json_array_size(l->cells); i++)
            l->numbers += is_number(s, cell(l->cells, i));
        total += l->numbers;
    }
    return total;
}

/* Gives the delimiter that a first line such as "sep=;" declares, or 0. */
static char take_lines(sample *s, const char *at, const char *end) {
    const char *limit = at + MIN(end - at, MAX_SAMPLE);
    char declared = 0;
    for (size_t number = 1; at < limit && s->count < MAX_LINES; number++) {
        const char *next = sheet_next_line(at, limit), *start = at;
        while (start < next && *start && strchr(" \r\n", *start)) start++;
        const char *text = start + sheet_comment_signs(start, next), *quoted = start + (start < next && *start == '"');
        if (!s->count && next - quoted >= 5 && strncasecmp(quoted, "sep=", 4) == 0) declared = quoted[4];
        else if (start < next)
            s->lines[s->count++] = (line){text > start ? text : at, next, number, .comment = text > start};
        at = next;
    }
    return declared;
}

static void choose_delimiter(sample *s, char chosen) {
    size_t most = 0;
    bool declared = chosen;
    for (const char *d = delimiters; !declared && *d; d++) {
        size_t numbers = split_all(s, *d);
        if (chosen && numbers <= most) continue;
        chosen = *d;
        most = numbers;
    }
    split_all(s, chosen);
}

/* A line with as many numbers as most have, or NULL if none has any. */
static const line *find_usual(const sample *s) {
    const line *usual = NULL;
    size_t votes = 1;
    for (const line *l = s->lines; l < s->lines + s->count; l++) {
        size_t same = 0;
        for (const line *other = s->lines; l->numbers && other <= l; other++) same += other->numbers == l->numbers;
        if (same < votes || (same == votes && usual && l->numbers < usual->numbers)) continue;
        votes = same;
        usual = l;
    }
    return usual;
}

/* The first line with more than half of the usual numbers, or the end. */
static size_t find_rows(const sample *s, const line *usual) {
    size_t first = usual ? 0 : s->count;
    while (first < s->count && 2 * s->lines[first].numbers <= usual->numbers) first++;
    return first;
}

static size_t count_known(const sample *s, json_t *cells) {
    size_t known = 0;
    for (size_t i = 0; i < MIN(json_array_size(cells), MAX_COLUMNS); i++) known += intake_knows(s->in, cell(cells, i));
    return known;
}

/* A comment may have other words around its names, as in "columns: x y z [m]". */
static void keep_known(const sample *s, json_t *cells) {
    for (size_t i = MIN(json_array_size(cells), MAX_COLUMNS); i--;)
        if (!intake_knows(s->in, cell(cells, i))) json_array_remove(cells, i);
}

/* The line before the rows that has the most names of fields. Its delimiter may be another, as numpy.savetxt allows. */
static line *find_known_header(sample *s, size_t rows) {
    line *best = NULL;
    size_t most = 0, width = rows < s->count ? json_array_size(s->lines[rows].cells) : 0;
    for (line *l = s->lines; l < s->lines + rows; l++) {
        for (const char *d = delimiters; *d; d++) {
            json_auto_t *cells = split(l, *d);
            if (l->comment && width && json_array_size(cells) > width) keep_known(s, cells);
            bool fits = !width || json_array_size(cells) == width;
            if (!fits && (l->comment || *d != s->style.delimiter)) continue;
            size_t known = count_known(s, cells), score = known ? 4 * known + 2 * fits + (*d == s->style.delimiter) : 0;
            if (!score || score < most) continue;
            most = score;
            best = l;
            json_decref(l->cells);
            l->cells = json_incref(cells);
        }
    }
    return best;
}

/* Whether the cells from `from` on are 0, 1, 2 and so on, as pandas names columns. */
static bool counts_up(json_t *cells, size_t from) {
    for (size_t i = from; i < json_array_size(cells); i++) {
        AUTO_FREE char *expected = memory_format("%zu", i - from);
        if (strcmp(cell(cells, i), expected) != 0) return false;
    }
    return json_array_size(cells) > from + 1;
}

/* Whether the rows start with labels that the header has no name for, as R's write.table gives them: the only quoted
 * cell, or 1, 2, 3. */
static bool has_row_labels(const sample *s, const line *header, const line *row) {
    size_t left = (size_t)(s->lines + s->count - row), quotes = 0;
    if (!left || json_array_size(row->cells) != json_array_size(header->cells) + 1) return false;
    for (const char *c = row->start; c < row->end; c++) quotes += *c == '"';
    bool counting = left > 1;
    for (size_t i = 0; i < MIN(left, 3); i++)
        counting = counting && strcmp(cell(row[i].cells, 0), (const char[]){(char)('1' + i), '\0'}) == 0;
    return counting || (*row->start == '"' && quotes == 2);
}

static const line *next_row(const sample *s, const line *l) {
    while (l < s->lines + s->count && (l->comment || !json_array_size(l->cells))) l++;
    return l;
}

/* Without known names, it is the line above the rows, if that has a word for each column. */
static const line *find_header(sample *s, size_t rows) {
    const line *known = find_known_header(s, rows), *row = &s->lines[rows];
    if (known || rows == s->count) return known;
    if (!*cell(row->cells, 0) && counts_up(row->cells, 1)) return row;
    while (rows && !json_array_size(s->lines[rows - 1].cells)) rows--;
    const line *above = rows ? &s->lines[rows - 1] : NULL;
    if (!above || above->numbers) return NULL;
    return json_array_size(above->cells) == json_array_size(row->cells) || has_row_labels(s, above, row) ? above : NULL;
}

static bool is_empty_column(const sample *s, const line *row, size_t index) {
    for (; row < s->lines + s->count; row = next_row(s, row + 1))
        if (*cell(row->cells, index)) return false;
    return true;
}

static fault *name_columns(const sample *s, const line *header, const line *row, json_t *names) {
    if (header && has_row_labels(s, header, row)) json_array_append_new(names, json_string(""));
    bool first = true;
    for (size_t i = 0; i < json_array_size((header ? header : row)->cells); i++) {
        bool empty = is_empty_column(s, row, json_array_size(names));
        if (!header) json_array_append_new(names, empty ? json_string("") : json_null());
        else if (*cell(header->cells, i) || empty || first) json_array_append(names, json_array_get(header->cells, i));
        else json_array_append_new(names, json_sprintf("column%zu", i + 1));
        first = first && empty;
    }
    if (json_array_size(names) <= MAX_COLUMNS) return NULL;
    return fault_new(FAULT_bad_csv, "the file has more than %d columns; give each particle a row", MAX_COLUMNS);
}

/* Without a header, a line that starts with a number is a row, however broken, and no title. */
static fault *start_without_header(const sample *s, const line *usual, sheet *out) {
    if (!usual)
        return fault_new(FAULT_bad_csv,
                         "the file has no rows of numbers; send an NPZ, NPY, PLY or CSV file with curl -T");
    if (strcmp(cell(usual->cells, 0), "v") == 0 || strcmp(cell(usual->cells, 0), "f") == 0)
        return fault_new(FAULT_bad_csv, "the file looks like an OBJ mesh; export it as PLY");
    const line *l = s->lines, *rows = l + find_rows(s, usual);
    while (l < rows && (l->comment || !is_number(s, cell(l->cells, 0)))) l++;
    if (counts_up(l->cells, 0))
        return fault_new(FAULT_bad_csv,
                         "line %zu could be a particle or the numbers of the columns; put a header such as x,y,z "
                         "above it or in its place",
                         l->number);
    *out = (sheet){s->style, l->start, l->number, json_array(), .headed = false};
    return name_columns(s, NULL, usual, out->names);
}

static fault *check_text(const char *file, size_t size) {
    if (!memchr(file, 0, MIN(size, 1024)) && (size < 5 || memcmp(file, "<?xml", 5) != 0)) return NULL;
    return fault_new(FAULT_bad_csv, "the file is not NPZ, NPY, PLY or CSV in UTF-8; save it as one of those");
}

fault *sheet_survey(const intake *in, const char *file, size_t size, sheet *out) {
    __attribute__((cleanup(release))) sample s = {.in = in};
    const char *decimal = json_string_at(in->options, "decimal");
    if (decimal) s.style.decimal = strcmp(decimal, "comma") == 0 ? ',' : '.';
    TRY(check_text(file, size));
    size_t mark = size >= 3 && memcmp(file, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    choose_delimiter(&s, take_lines(&s, file + mark, file + size));
    const line *usual = find_usual(&s), *header = find_header(&s, find_rows(&s, usual));
    if (!header) return start_without_header(&s, usual, out);
    *out = (sheet){s.style, header->end, header->number + 1, json_array(), .headed = true};
    return name_columns(&s, header, next_row(&s, header + 1), out->names);
}
