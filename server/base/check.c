#include "base/check.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

char *check_path(const char *path, const char *key) { return memory_format("%s%s%s", path, *path ? "." : "", key); }

fault *check_fault(const char *path, const char *format, ...) {
    char text[512];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    fault *f = fault_new(FAULT_bad_value, "%s %s", *path ? path : "the body", text);
    return fault_with(f, "field", *path ? json_string(path) : NULL);
}

fault *check_unknown_key(const char *path, const char *key, json_t *known) {
    AUTO_FREE char *field = check_path(path, key);
    fault *f = *path ? fault_new(FAULT_unknown_key, "%s has no \"%.80s\"", path, key)
                     : fault_new(FAULT_unknown_key, "\"%.80s\" is not accepted here", key);
    return fault_suggest(fault_with(f, "field", json_string(field)), key, known);
}

static fault *mismatch(json_t *value, const char *path, const char *wanted) {
    AUTO_FREE char *given = json_text(value, false);
    return check_fault(path, "must be %s, not %.80s", wanted, given);
}

static bool number_fits(json_t *value, const check_rule *rule) {
    double number = json_number_value(value);
    return json_is_number(value) && number >= rule->min && number <= rule->max &&
           (rule->kind != CHECK_WHOLE || number == floor(number));
}

static fault *check_numbers(json_t *value, const char *path, const check_rule *rule) {
    bool list = rule->components > 1;
    bool fits = list ? json_array_size(value) == (size_t)rule->components : number_fits(value, rule);
    for (size_t i = 0; i < json_array_size(value); i++) fits = fits && number_fits(json_array_get(value, i), rule);
    if (fits) return NULL;

    const char *noun = rule->kind == CHECK_WHOLE ? "whole number" : "number";
    AUTO_FREE char *what =
        list ? memory_format("a list of %d %ss", rule->components, noun) : memory_format("a %s", noun);
    int digits = rule->kind == CHECK_WHOLE ? 16 : 7;
    AUTO_FREE char *wanted = memory_format("%s from %.*g to %.*g", what, digits, rule->min, digits, rule->max);
    fault *f = mismatch(value, path, wanted);
    return fault_with(fault_with(f, "min", json_from_double(rule->min)), "max", json_from_double(rule->max));
}

static fault *check_choice(const char *word, const char *path, const char *choices) {
    json_auto_t *known = json_object();
    for (const char *at = choices; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        json_object_setn_new(known, at, length, json_null());
        at += length;
    }
    return json_object_get(known, word) ? NULL
                                        : fault_suggest(check_fault(path, "can't be \"%.80s\"", word), word, known);
}

fault *check_value(json_t *value, const char *path, const check_rule *rule) {
    switch (rule->kind) {
    case CHECK_BOOL: return json_is_boolean(value) ? NULL : mismatch(value, path, "true or false");
    case CHECK_OBJECT: return json_is_object(value) ? NULL : mismatch(value, path, "an object");
    case CHECK_NUMBER:
    case CHECK_WHOLE: return check_numbers(value, path, rule);
    case CHECK_STRING:
        if (!json_is_string(value)) return mismatch(value, path, "a string");
        return rule->choices ? check_choice(json_string_value(value), path, rule->choices) : NULL;
    default: return NULL;
    }
}

fault *check_object(json_t *object, const char *path, const check_rule *rules) {
    TRY(check_value(object, path, &(check_rule){.kind = CHECK_OBJECT}));
    json_auto_t *known = json_object();
    for (const check_rule *rule = rules; rule->key; rule++) json_object_set_new(known, rule->key, json_null());
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        if (!json_object_get(known, key)) return check_unknown_key(path, key, known);
    }
    for (const check_rule *rule = rules; rule->key; rule++) {
        AUTO_FREE char *field = check_path(path, rule->key);
        value = json_object_get(object, rule->key);
        if (value) TRY(check_value(value, field, rule));
        else if (rule->required) return check_fault(field, "is required");
    }
    return NULL;
}

fault *check_query(json_t *query, const check_rule *rules) {
    for (const check_rule *rule = rules; rule->key; rule++) {
        const char *text = json_string_at(query, rule->key);
        bool parsed = text && (rule->max > 0 || rule->kind == CHECK_OBJECT);
        json_t *value = parsed ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
        if (value) json_object_set_new(query, rule->key, value);
    }
    return check_object(query, "", rules);
}

static fault *check_word(const char *name, const char *what, int longest, const char *path) {
    size_t length = strspn(name, CHECK_ALPHANUMERIC "_-.");
    if (isalnum((unsigned char)*name) && length <= (size_t)longest && !name[length]) return NULL;
    fault *f = fault_new(FAULT_bad_name,
                         "\"%.80s\" is not a valid %s name: use 1 to %d letters, digits, '_', '-' or '.', "
                         "starting with a letter or digit",
                         name, what, longest);
    return fault_with(f, "field", json_string(path));
}

fault *check_name(const char *name, const char *what) { return check_word(name, what, 64, "name"); }

fault *check_file_name(const char *name, const char *path) { return check_word(name, "file", 128, path); }
