/* Checks of users' JSON. `path` names the value in messages, as in "params.speed"; "" is the top level. */
#pragma once

#include "base/json.h"

/* For strspn. */
#define CHECK_ALPHANUMERIC "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

typedef enum {
    CHECK_ANY, /* The caller checks it. */
    CHECK_BOOL,
    CHECK_NUMBER,
    CHECK_WHOLE,
    CHECK_STRING,
    CHECK_OBJECT,
} check_kind;

typedef struct {
    const char *key;
    check_kind kind;
    bool required;
    double min, max;     /* For numbers. */
    int components;      /* Above 1, the value is a list of that many numbers. */
    const char *choices; /* For a string, the allowed words with spaces between; NULL for any. */
} check_rule;

/* Checks one value. The rule's key is not used. */
fault *check_value(json_t *value, const char *path, const check_rule *rule);
/* Checks an object against rules that end with a NULL key. Other keys are refused. */
fault *check_object(json_t *object, const char *path, const check_rule *rules);
/* Like check_object for a query's strings, after it has parsed those that the rules want as numbers or objects. */
fault *check_query(json_t *query, const check_rule *rules);
/* Checks the name of a session or model; `what` says which. */
fault *check_name(const char *name, const char *what);
/* Checks the name of an uploaded file. */
fault *check_file_name(const char *name, const char *path);
/* A bad_value fault whose message is the path, a space and the rest. */
fault *check_fault(const char *path, const char *format, ...) PRINTF_LIKE(2) __attribute__((returns_nonnull));
/* The fault for a key that is not among those of the object `known`. */
fault *check_unknown_key(const char *path, const char *key, json_t *known) __attribute__((returns_nonnull));
/* The caller frees the path. */
char *check_path(const char *path, const char *key);
