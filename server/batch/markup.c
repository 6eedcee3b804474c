#include "batch/markup.h"

#include <string.h>

void markup_text(FILE *out, const char *text) {
    for (const char *c = text; c && *c; c++) {
        if (strchr("<>&\"'", *c)) fprintf(out, "&#%d;", *c);
        else fputc(*c, out);
    }
}

void markup_value(FILE *out, json_t *value) {
    if (!value || json_is_null(value)) {
        fputs("&ndash;", out);
    } else if (json_is_real(value)) {
        fprintf(out, "%.5g", json_real_value(value));
    } else if (json_is_array(value)) {
        fputc('[', out);
        for (size_t i = 0; i < json_array_size(value); i++) {
            fputs(i ? ", " : "", out);
            markup_value(out, json_array_get(value, i));
        }
        fputc(']', out);
    } else {
        AUTO_FREE char *text = json_text(value, false);
        markup_text(out, json_is_string(value) ? json_string_value(value) : text);
    }
}
