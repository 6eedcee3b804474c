#include "formats/ply.h"

#include "formats/decimal.h"

#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { QUOTED = 40 };

typedef enum { ASCII, LITTLE, BIG, UNDECLARED } encoding;

static const char *const encodings[] = {"ascii", "binary_little_endian", "binary_big_endian"};

static const struct {
    const char *name, *sized_name;
    char kind;
    size_t size;
    double min, max;
} types[] = {
    [PLY_CHAR] = {"char", "int8", 'i', 1, INT8_MIN, INT8_MAX},
    [PLY_UCHAR] = {"uchar", "uint8", 'u', 1, 0, UINT8_MAX},
    [PLY_SHORT] = {"short", "int16", 'i', 2, INT16_MIN, INT16_MAX},
    [PLY_USHORT] = {"ushort", "uint16", 'u', 2, 0, UINT16_MAX},
    [PLY_INT] = {"int", "int32", 'i', 4, INT32_MIN, INT32_MAX},
    [PLY_UINT] = {"uint", "uint32", 'u', 4, 0, UINT32_MAX},
    [PLY_FLOAT] = {"float", "float32", 'f', .size = 4},
    [PLY_DOUBLE] = {"double", "float64", 'f', .size = 8},
};

struct ply {
    const char *start, *body, *at, *end;
    encoding encoding;
    ply_element elements[PLY_MAX_ELEMENTS];
    ply_property properties[PLY_MAX_PROPERTIES];
    size_t element_count, property_count;
    const ply_element *element; /* Being read; NULL in the header. */
    size_t rows;                /* Of it, that have been begun. */
};

typedef struct {
    const char *text;
    size_t length;
} word;

#define QUOTE(w) (int)MIN((w).length, QUOTED), (w).text

static bool ends_line(char c) { return c == '\n' || c == '\r'; }

static bool is_blank(char c) { return (unsigned char)c <= ' '; }

static size_t line_of(const ply *p) {
    size_t line = 1;
    for (const char *c = p->start; c < p->at; c++)
        line += *c == '\r' || (*c == '\n' && (c == p->start || c[-1] != '\r'));
    return line;
}

fault *ply_fault(const ply *p, const ply_property *property, const char *format, ...) {
    char cause[512], line[32] = "";
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    if (!p->element) return fault_new(FAULT_bad_ply, "line %zu of the header: %s", line_of(p), cause);
    if (p->encoding == ASCII) snprintf(line, sizeof line, " (line %zu)", line_of(p));
    return fault_new(FAULT_bad_ply, "%s %zu%s%s%s: %s", p->element->name, p->rows - 1, line,
                     property ? ", property " : "", property ? property->name : "", cause);
}

/* It is empty at the end of a line. */
static word next_word(ply *p) {
    const char *at = p->at;
    while (at < p->end && is_blank(*at) && !ends_line(*at)) at++;
    const char *start = at;
    while (at < p->end && !is_blank(*at)) at++;
    p->at = at;
    return (word){start, (size_t)(at - start)};
}

static bool is(word w, const char *text) {
    return w.length == strlen(text) && strncasecmp(w.text, text, w.length) == 0;
}

static void skip_blanks(ply *p) {
    while (p->at < p->end && is_blank(*p->at)) p->at++;
}

static void skip_text(ply *p, const char *text) {
    if ((size_t)(p->end - p->at) >= strlen(text) && memcmp(p->at, text, strlen(text)) == 0) p->at += strlen(text);
}

static fault *read_name(ply *p, char *name) {
    word w = next_word(p);
    if (!w.length || w.length > PLY_MAX_NAME)
        return ply_fault(p, NULL, "it needs a name of 1 to %d characters", PLY_MAX_NAME);
    memcpy(name, w.text, w.length);
    return NULL;
}

static fault *read_type(const ply *p, word w, ply_type *type) {
    for (*type = 0; *type < COUNT_OF(types); ++*type)
        if (is(w, types[*type].name) || is(w, types[*type].sized_name)) return NULL;
    return ply_fault(p, NULL, "\"%.*s\" is not a type; PLY has char, uchar, short, ushort, int, uint, float and double",
                     QUOTE(w));
}

static fault *read_format(ply *p) {
    word w = next_word(p);
    for (p->encoding = ASCII; p->encoding < UNDECLARED && !is(w, encodings[p->encoding]);) p->encoding++;
    next_word(p); /* There has only ever been one version. */
    if (p->encoding != UNDECLARED) return NULL;
    return ply_fault(p, NULL, "the format must be ascii, binary_little_endian or binary_big_endian, not \"%.*s\"",
                     QUOTE(w));
}

static fault *read_element(ply *p) {
    if (p->element_count == PLY_MAX_ELEMENTS)
        return ply_fault(p, NULL, "there may be at most %d elements", PLY_MAX_ELEMENTS);
    ply_element *e = &p->elements[p->element_count];
    TRY(read_name(p, e->name));
    if (ply_find(p, e->name)) return ply_fault(p, NULL, "there is already an element %s", e->name);
    word w = next_word(p);
    double rows;
    if (!decimal_parse(w.text, w.length, &rows) || rows < 0 || rows > 0x1p48 || rows != floor(rows))
        return ply_fault(p, NULL, "the element %s needs a number of rows, not \"%.*s\"", e->name, QUOTE(w));
    e->rows = (size_t)rows;
    e->properties = &p->properties[p->property_count];
    p->element_count++;
    return NULL;
}

static ply_property *find_property(const ply_element *e, const char *name, int (*compare)(const char *, const char *)) {
    for (size_t i = 0; i < e->property_count; i++)
        if (compare(e->properties[i].name, name) == 0) return &e->properties[i];
    return NULL;
}

static fault *read_property(ply *p) {
    if (!p->element_count) return ply_fault(p, NULL, "a property must follow an element");
    if (p->property_count == PLY_MAX_PROPERTIES)
        return ply_fault(p, NULL, "there may be at most %d properties", PLY_MAX_PROPERTIES);
    ply_element *e = &p->elements[p->element_count - 1];
    ply_property *property = &p->properties[p->property_count++];
    word w = next_word(p);
    if ((property->list = is(w, "list"))) {
        TRY(read_type(p, next_word(p), &property->length_type));
        w = next_word(p);
    }
    TRY(read_type(p, w, &property->type));
    TRY(read_name(p, property->name));
    if (find_property(e, property->name, strcmp))
        return ply_fault(p, NULL, "the element %s already has a property %s", e->name, property->name);
    e->property_count++;
    return NULL;
}

static fault *read_header_line(ply *p, word keyword) {
    if (is(keyword, "format")) TRY(read_format(p));
    else if (is(keyword, "element")) TRY(read_element(p));
    else if (is(keyword, "property")) TRY(read_property(p));
    else if (is(keyword, "comment") || is(keyword, "obj_info"))
        while (p->at < p->end && !ends_line(*p->at)) p->at++;
    else if (!keyword.length) return ply_fault(p, NULL, "the file ends before end_header");
    else if (!is(keyword, "end_header"))
        return ply_fault(p, NULL, "\"%.*s\" is not format, comment, element, property or end_header", QUOTE(keyword));
    word extra = next_word(p);
    return extra.length ? ply_fault(p, NULL, "the line should end before \"%.*s\"", QUOTE(extra)) : NULL;
}

/* Callers may then allocate by the number of rows. */
static fault *check_room(const ply *p) {
    size_t room = (size_t)(p->end - p->body) + (p->encoding == ASCII);
    for (const ply_element *e = p->elements; e < p->elements + p->element_count; e++) {
        size_t least = 0;
        for (const ply_property *at = e->properties; at < e->properties + e->property_count; at++)
            least += p->encoding == ASCII ? 2 : types[at->list ? at->length_type : at->type].size;
        if (e->rows * least > room)
            return fault_new(FAULT_bad_ply, "the file is cut short: it has no room for the %zu rows of the element %s",
                             e->rows, e->name);
        room -= e->rows * least;
    }
    return NULL;
}

static bool take_magic(ply *p) {
    skip_text(p, "\xef\xbb\xbf");
    skip_blanks(p);
    return is(next_word(p), "ply");
}

bool ply_recognises(const char *file, size_t size) {
    AUTO_FREE ply *p = memory_new(sizeof *p);
    p->at = file;
    p->end = file + size;
    return take_magic(p);
}

fault *ply_open(const char *file, size_t size, ply **opened) {
    ply *p = *opened = memory_new(sizeof *p);
    p->start = p->at = file;
    p->end = file + size;
    p->encoding = UNDECLARED;
    if (!take_magic(p)) return fault_new(FAULT_bad_ply, "this is not a PLY file, whose first line is \"ply\"");
    word keyword = {0};
    while (!is(keyword, "end_header")) {
        skip_blanks(p);
        TRY(read_header_line(p, keyword = next_word(p)));
    }
    if (p->encoding == UNDECLARED) return ply_fault(p, NULL, "no line before this one gives the format");
    skip_text(p, "\r");
    skip_text(p, "\n");
    p->body = p->at;
    return check_room(p);
}

void ply_close(ply **p) {
    for (size_t i = 0; *p && i < (*p)->property_count; i++) free((*p)->properties[i].values);
    free(*p);
    *p = NULL;
}

ply_element *ply_find(ply *p, const char *name) {
    for (size_t i = 0; i < p->element_count; i++)
        if (strcasecmp(p->elements[i].name, name) == 0) return &p->elements[i];
    return NULL;
}

const ply_property *ply_take(ply_element *e, const char *name, bool list) {
    ply_property *property = find_property(e, name, strcmp);
    if (!property) property = find_property(e, name, strcasecmp);
    if (!property || property->list != list) return NULL;
    if (!property->values) property->values = memory_new(sizeof(double) * (list ? PLY_MAX_LIST : 1));
    return property;
}

static fault *cut_short(const ply *p, const ply_property *property) {
    if (p->encoding == ASCII && p->at < p->end) return ply_fault(p, property, "the line has too few values");
    return ply_fault(p, property, "the file ends here, but the header gives %zu rows", p->element->rows);
}

/* With NULL for `values`, this and read_binary pass over them. */
static fault *read_text(ply *p, const ply_property *property, ply_type type, size_t count, double *values) {
    for (size_t i = 0; i < count; i++) {
        word w = next_word(p);
        if (!w.length) return cut_short(p, property);
        if (!values) continue;
        double value;
        if (!decimal_parse(w.text, w.length, &value))
            return ply_fault(p, property, "\"%.*s\" is not a number%s", QUOTE(w),
                             memchr(w.text, ',', w.length) ? "; PLY has decimal points, and spaces between values"
                                                           : "");
        if (type < PLY_FLOAT &&
            !(value >= types[type].min && value <= types[type].max && value == (double)(int64_t)value))
            return ply_fault(p, property, "%.*s does not fit the type %s", QUOTE(w), types[type].name);
        values[i] = type == PLY_FLOAT ? (float)value : value;
    }
    return NULL;
}

binary_type ply_binary_type(const ply *p, ply_type type) {
    return (binary_type){types[type].kind, types[type].size, p->encoding == BIG};
}

static fault *read_binary(ply *p, const ply_property *property, ply_type type, size_t count, double *values) {
    size_t size = types[type].size;
    if (count * size > (size_t)(p->end - p->at)) return cut_short(p, property);
    for (size_t i = 0; values && i < count; i++) values[i] = binary_load(p->at + i * size, ply_binary_type(p, type));
    p->at += count * size;
    return NULL;
}

static fault *read_values(ply *p, const ply_property *property, ply_type type, size_t count, double *values) {
    return (p->encoding == ASCII ? read_text : read_binary)(p, property, type, count, values);
}

static fault *read_length(ply *p, ply_property *list) {
    double length = 0, most = list->values ? PLY_MAX_LIST : UINT32_MAX;
    /* Writers of text declare uchar whatever the length. */
    TRY(read_values(p, list, p->encoding == ASCII ? PLY_DOUBLE : list->length_type, 1, &length));
    if (!(length >= 0 && length <= most && length == (double)(size_t)length))
        return ply_fault(p, list, "the list's length must be a whole number from 0 to %.0f, not %.10g", most, length);
    list->length = (size_t)length;
    return NULL;
}

fault *ply_next(ply *p) {
    const ply_element *e = p->element;
    p->rows++;
    if (p->encoding == ASCII) skip_blanks(p);
    for (ply_property *at = e->properties; at < e->properties + e->property_count; at++) {
        at->length = 1;
        if (at->list) TRY(read_length(p, at));
        TRY(read_values(p, at, at->type, at->length, at->values));
    }
    if (p->encoding != ASCII || !e->property_count || !next_word(p).length) return NULL;
    return ply_fault(p, NULL, "the line has more values than the header gives it");
}

const char *ply_take_block(ply *p, size_t *stride) {
    const ply_element *e = p->element;
    *stride = 0;
    for (const ply_property *at = e->properties; at < e->properties + e->property_count; at++) {
        if (at->list) return NULL;
        *stride += types[at->type].size;
    }
    if (p->encoding == ASCII || e->rows * *stride > (size_t)(p->end - p->at)) return NULL;
    const char *block = p->at;
    p->at += e->rows * *stride;
    p->rows = e->rows;
    return block;
}

fault *ply_seek(ply *p, const ply_element *e) {
    if (!p->element || e <= p->element) {
        p->element = p->elements;
        p->at = p->body;
        p->rows = 0;
    }
    for (; p->element < e; p->element++, p->rows = 0)
        while (p->element->property_count && p->rows < p->element->rows) TRY(ply_next(p));
    return NULL;
}

fault *ply_finish(ply *p) {
    TRY(ply_seek(p, p->elements + p->element_count));
    skip_blanks(p);
    if (p->at == p->end) return NULL;
    if (p->encoding == ASCII)
        return fault_new(FAULT_bad_ply, "line %zu follows the last row that the header declares", line_of(p));
    return fault_new(FAULT_bad_ply, "%td bytes follow the last row that the header declares", p->end - p->at);
}
