#include "formats/decimal.h"
#include "formats/sheet.h"

#include <ctype.h>

enum { LONGEST_CELL = 400 };

void sheet_start_parser(struct csv_parser *parser, char delimiter) {
    csv_init(parser, CSV_REPALL_NL);
    csv_set_delim(parser, (unsigned char)delimiter);
    csv_set_blk_size(parser, 1 << 16);
}

const char *sheet_next_line(const char *at, const char *end) {
    while (at < end && *at != '\n' && *at != '\r') at++;
    return at + (at < end) + (end - at > 1 && at[0] == '\r' && at[1] == '\n');
}

/* A spreadsheet's #N/A or #DIV/0! is a cell. */
size_t sheet_comment_signs(const char *at, const char *end) {
    const char *text = at;
    while (text < end && (*text == '#' || *text == '%' || *text == '/')) text++;
    if (text == at || (*at == '/' && text == at + 1)) return 0;
    const char *last = text;
    while (last < end && (isupper((unsigned char)*last) || *last == '/' || *last == '0')) last++;
    bool error = last - text >= 3 && (memcmp(text, "N/A", 3) == 0 || (last < end && (*last == '!' || *last == '?')));
    return error ? 0 : (size_t)(text - at);
}

static size_t count_digits(const char *at, const char *end) {
    const char *start = at;
    while (at < end && (unsigned char)(*at - '0') < 10) at++;
    return (size_t)(at - start);
}

/* Finds the end of digits such as 1,234,567, with this between the groups. Without any, it gives the start. */
static const char *pass_groups(const char *at, const char *end, char between) {
    size_t lead = count_digits(at, end);
    if (lead < 1 || lead > 3 || *at == '0') return at;
    const char *last = at + lead;
    while (last < end && *last == between && count_digits(last + 1, end) == 3) last += 4;
    return last > at + lead ? last : at;
}

/* Copies a cell with a plain minus sign and plain spaces, and gives its end. */
static char *copy_plainly(const char *at, const char *end, char *out) {
    static const char *const signs[][2] = {{"\u2212", "-"}, {"\u00a0", " "}, {"\u202f", " "}, {"\u2019", "'"}};
    const char *start = out;
    while (at < end) {
        const char *plain = at;
        size_t length = 1;
        for (size_t i = 0; !isascii(*at) && i < COUNT_OF(signs); i++) {
            size_t size = strlen(signs[i][0]);
            if (size > (size_t)(end - at) || memcmp(at, signs[i][0], size) != 0) continue;
            plain = signs[i][1];
            length = size;
        }
        if (*plain != ' ' || out > start) *out++ = *plain;
        at += length;
    }
    while (out > start && out[-1] == ' ') out--;
    return out;
}

/* Removes the marks between thousands, where they can be nothing else, and gives the new end. */
static char *ungroup(char *digits, char *end, sheet_style style, sheet_mark *mark) {
    char *first = digits + count_digits(digits, end);
    if (first == end) return end;
    char between = *first;
    bool punctuation = between == '.' || between == ',';
    if (!punctuation && between != '\'' && (between != ' ' || style.delimiter == ',')) return end;
    const char *last = pass_groups(digits, end, between);
    if (last == digits || between == style.decimal) return end;
    if (punctuation && last == first + 4 && (last == end || (*last != '.' && *last != ',')) &&
        (last != end || !style.decimal)) {
        if (last == end) *mark = between == '.' ? SHEET_DOUBTFUL_POINT : SHEET_DOUBTFUL_COMMA;
        return end;
    }
    if (last < end && *last == between) return end;
    if (punctuation) *mark = between == '.' ? SHEET_COMMA : SHEET_POINT;
    char *out = first;
    for (const char *at = first; at < end; at++)
        if (at >= last || *at != between) *out++ = *at;
    return out;
}

static bool read_truth(const char *text, size_t length, double *value) {
    *value = length == 4 && strncasecmp(text, "true", 4) == 0;
    return *value == 1 || (length == 5 && strncasecmp(text, "false", 5) == 0);
}

static bool read_local_number(const char *text, size_t length, sheet_style style, double *value, sheet_mark *mark) {
    char copy[LONGEST_CELL], *end = copy_plainly(text, text + length, copy);
    if (end == copy) return false;
    end = ungroup(copy + (*copy == '-' || *copy == '+'), end, style, mark);
    length = (size_t)(end - copy);
    for (char *c = copy; c + 1 < end; c++)
        if (toupper((unsigned char)*c) == 'D' && (c[1] == '+' || c[1] == '-')) *c = 'e'; /* Fortran's doubles. */
    char *comma = memchr(copy, ',', length);
    if (!*mark) *mark = comma ? SHEET_COMMA : memchr(copy, '.', length) ? SHEET_POINT : SHEET_NO_MARK;
    if (comma && comma + 1 < end) *comma = '.';
    return decimal_parse(copy, length, value) || read_truth(copy, length, value);
}

bool sheet_number(const char *text, size_t length, sheet_style style, double *value, sheet_mark *mark) {
    *mark = SHEET_NO_MARK;
    if (!length || length > LONGEST_CELL) return false;
    bool may_group = length >= 5 && text[length - 4] == '.';
    if (may_group || !decimal_parse(text, length, value)) return read_local_number(text, length, style, value, mark);
    if (memchr(text, '.', length)) *mark = SHEET_POINT;
    return true;
}
