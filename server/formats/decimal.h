/* Numbers as text, several times as fast as strtod and printf. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The room that writing a number needs. */
enum { DECIMAL_ROOM = 24 };

/* Whether all of the text is a number. The value is the one that strtod gives. */
bool decimal_parse(const char *text, size_t length, double *value);
/* These return the end of what they wrote. A float gets the fewest digits that safely read back as the same bits. */
char *decimal_put_float(char *out, float value);
char *decimal_put_whole(char *out, int64_t value);
