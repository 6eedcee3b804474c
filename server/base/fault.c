#include "base/fault.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

enum { NAME_LENGTH = 64, LISTED_NAMES = 16 };

#define FAULT_ROW(name, status) {#name, status},
static const struct {
    const char *name;
    unsigned status;
} codes[] = {FAULT_CODES(FAULT_ROW)};

fault *fault_new(fault_code code, const char *format, ...) {
    char text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    json_t *message = json_string(text);
    if (!message) { /* It quotes input that is not UTF-8. */
        for (char *c = text; *c; c++)
            if (!isascii(*c)) *c = '?';
        message = json_string(text);
    }
    return memory_checked(json_pack("{ssso}", "code", codes[code].name, "message", message));
}

fault *fault_with(fault *f, const char *key, json_t *value) {
    if (value) json_object_set_new(f, key, value);
    return f;
}

/* The fewest insertions, deletions and replacements between two names, ignoring case. */
static size_t edit_distance(const char *a, const char *b) {
    size_t row[NAME_LENGTH + 1], width = strnlen(b, NAME_LENGTH);
    for (size_t j = 0; j <= width; j++) row[j] = j;
    for (size_t i = 0; a[i] && i < NAME_LENGTH; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < width; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            diagonal = row[j + 1];
            row[j + 1] = MIN(replaced, MIN(row[j], diagonal) + 1);
        }
    }
    return row[width];
}

fault *fault_list(fault *f, json_t *known) {
    const char *key, *separator = "; choose from ";
    json_t *unused;
    if (json_object_size(known) > LISTED_NAMES) return f;
    json_object_foreach(known, key, unused) {
        fault_with(f, "message", json_sprintf("%s%s%s", fault_message(f), separator, key));
        separator = ", ";
    }
    return f;
}

fault *fault_suggest(fault *f, const char *name, json_t *known) {
    size_t best = MIN(strlen(name) / 2, MAX(2, strlen(name) / 3)) + 1;
    const char *key, *nearest = NULL;
    json_t *unused;
    json_object_foreach(known, key, unused) {
        size_t distance = edit_distance(name, key);
        if (distance >= best) continue;
        best = distance;
        nearest = key;
    }
    if (!nearest) return fault_list(f, known);
    fault_with(f, "suggestion", json_string(nearest));
    return fault_with(f, "message", json_sprintf("%s; did you mean \"%s\"?", fault_message(f), nearest));
}

fault_code fault_code_of(const fault *f) {
    const char *name = json_string_value(json_object_get(f, "code"));
    for (size_t i = 0; name && i < COUNT_OF(codes); i++)
        if (strcmp(name, codes[i].name) == 0) return (fault_code)i;
    return FAULT_internal;
}

unsigned fault_status(const fault *f) { return codes[fault_code_of(f)].status; }

const char *fault_message(const fault *f) {
    const char *message = json_string_value(json_object_get(f, "message"));
    return message ? message : "unknown error";
}
