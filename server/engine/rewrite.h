/* Changes to a model's code that keep its meaning and its lines, and steer it around faults of compilers. */
#pragma once

#include <stdio.h>

/* Gives each loop that may have only one exit a second, at its top. With one exit further down, llvmpipe in Mesa 22
 * lets invocations that have left the loop see values from its later iterations. SHOAL_NEVER must be false in a way
 * that the compiler can't see. */
void rewrite_loops(FILE *out, const char *code);
/* Makes prepare work on shoal_values in place of its parameter. A parameter is copied in
 * and out element by element, which takes llvmpipe ten seconds to compile for 64 vectors. The caller frees the code. */
char *rewrite_prepare(const char *code);
