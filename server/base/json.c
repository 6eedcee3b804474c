#include "base/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The slips that people make, by jansson's words for them. */
static const char *explain(const json_error_t *error) {
    static const char *const slips[][2] = {
        {"expected near '}'", "; there may be a comma too many"},
        {"token near ']'", "; there may be a comma too many"},
        {"near '/'", "; JSON has no comments"},
        {"near '#'", "; JSON has no comments"},
        {"near '''", "; JSON takes double quotes"},
        {"near 'True'", "; write true"},
        {"near 'False'", "; write false"},
        {"near 'None'", "; write null"},
        {"invalid escape", "; write a path with / or \\\\"},
    };
    for (size_t i = 0; i < COUNT_OF(slips); i++)
        if (strstr(error->text, slips[i][0])) return slips[i][1];
    return "";
}

fault *json_parse(const char *text, size_t size, json_t **value) {
    size_t mark = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t error;
    *value = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
    if (*value) return NULL;
    return fault_with(fault_new(FAULT_bad_json, "invalid JSON: %s%s", error.text, explain(&error)), "line",
                      json_integer(error.line));
}

fault *json_parse_document(const char *text, size_t size, json_t **value) {
    fault *f = json_parse(text, size, value);
    if (!f) return NULL;
    fault_with(f, "message", json_sprintf("line %d: %s", (int)json_number_at(f, "line"), fault_message(f)));
    json_object_del(f, "line");
    return f;
}

static void write_real(FILE *out, double number) {
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number) break;
    }
    fputs(text, out);
}

/* Starts an item of a container: on a line of its own at `depth`, or on the same line if that is negative. */
static void separate(FILE *out, bool first, int depth) {
    if (!first) fputs(depth < 0 ? ", " : ",", out);
    if (depth >= 0) fprintf(out, "\n%*s", 2 * depth, "");
}

static void write_value(FILE *out, json_t *value, int depth) {
    bool spread = depth >= 0 && (json_object_size(value) || json_is_object(json_array_get(value, 0)));
    int inner = spread ? depth + 1 : -1;
    size_t index = 0;
    json_t *item;
    if (json_is_object(value)) {
        const char *key;
        fputc('{', out);
        json_object_foreach(value, key, item) {
            json_auto_t *name = json_string_nocheck(key);
            separate(out, index++ == 0, inner);
            json_dumpf(name, out, JSON_ENCODE_ANY);
            fputs(": ", out);
            write_value(out, item, inner);
        }
        separate(out, true, spread ? depth : -1);
        fputc('}', out);
    } else if (json_is_array(value)) {
        fputc('[', out);
        json_array_foreach(value, index, item) {
            separate(out, index == 0, inner);
            write_value(out, item, inner);
        }
        separate(out, true, spread ? depth : -1);
        fputc(']', out);
    } else if (json_is_real(value)) {
        write_real(out, json_real_value(value));
    } else {
        json_dumpf(value, out, JSON_ENCODE_ANY);
    }
}

char *json_text(json_t *value, bool indented) {
    char *text;
    size_t size;
    FILE *out = memory_stream(&text, &size);
    write_value(out, value, indented ? 0 : -1);
    if (indented) fputc('\n', out);
    fclose(out);
    return text;
}

json_t *json_from_double(double number) {
    if (!isfinite(number)) return json_null();
    return number == floor(number) && fabs(number) <= JSON_MAX_WHOLE ? json_integer((json_int_t)number)
                                                                     : json_real(number);
}

json_t *json_milliseconds(double seconds) { return json_from_double(round(1e5 * seconds) / 100); }

double json_number_at(const json_t *object, const char *key) { return json_number_value(json_object_get(object, key)); }

uint64_t json_whole_at(const json_t *object, const char *key) {
    return (uint64_t)fmin(fmax(json_number_at(object, key), 0), JSON_MAX_WHOLE);
}

const char *json_string_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

bool json_string_is(const json_t *value, const char *text) {
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

bool json_lists(const json_t *array, const char *text) {
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_string_is(json_array_get(array, i), text)) return true;
    return false;
}

void json_replace(json_t **variable, json_t *value) {
    json_decref(*variable);
    *variable = value;
}
