#pragma once

#include <stdio.h>

/* Writes a model's code for llvmpipe, line for line, with a second exit at the top of each loop that may have only one.
 * With one exit further down, Mesa 22 lets invocations that have left the loop see values from its later iterations. */
void loops_write_guarded(FILE *out, const char *code);
