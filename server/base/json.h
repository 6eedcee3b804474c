/* Reading and writing JSON text, and shorthands for values that have been checked. */
#pragma once

#include "base/fault.h"

#include <stdint.h>

/* The largest whole number that every JSON reader holds exactly. */
#define JSON_MAX_WHOLE 9007199254740991.0

/* Refuses duplicate keys. A fault has the "line" of the mistake. */
fault *json_parse(const char *text, size_t size, json_t **value);
/* The same, with the line in the fault's message instead. */
fault *json_parse_document(const char *text, size_t size, json_t **value);
/* Writes each number with the fewest digits that read back exactly. The caller frees the text. */
char *json_text(json_t *value, bool indented);
/* A number that prints without a fraction if it has none, or null if it is not finite. */
json_t *json_from_double(double number);
/* Seconds as milliseconds, to two decimals. */
json_t *json_milliseconds(double seconds);

/* These give 0 or NULL for a key that is missing. */
double json_number_at(const json_t *object, const char *key);
uint64_t json_whole_at(const json_t *object, const char *key);
const char *json_string_at(const json_t *object, const char *key);
bool json_string_is(const json_t *value, const char *text);
/* Puts a value, which it takes over, in the place of the one that a variable owns. Either may be NULL. */
void json_replace(json_t **variable, json_t *value);
/* Whether an array holds this string. */
bool json_lists(const json_t *array, const char *text);
