/* Text and values for an HTML page. */
#pragma once

#include "base/json.h"

/* Escaped for an element or a quoted attribute. NULL writes nothing. */
void markup_text(FILE *out, const char *text);
/* A JSON value for people to read: numbers rounded, strings unquoted, and a dash for none. */
void markup_value(FILE *out, json_t *value);
