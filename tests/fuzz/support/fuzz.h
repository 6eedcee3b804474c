/* What the targets share. Each is a file in the folder above that defines fuzz_start and fuzz_one. */
#pragma once

#include "model/model.h"

#include <string.h>

void fuzz_start(void);
void fuzz_one(const char *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *what);

/* Takes over a fault, which must be NULL. */
void fuzz_must(fault *f);
/* Takes over a fault, which must have a message and blame the input. Gives whether there was none. */
bool fuzz_accepted(fault *f);
/* Moves past the first line, and gives it as a JSON object, or NULL. */
json_t *fuzz_take_line(const char **data, size_t *size);
/* The built-in model that an object's "model" names, or else boids. It lasts. */
model *fuzz_builtin(json_t *chooser);
/* A new session's settings. */
json_t *fuzz_settings(const model *m);
/* An empty folder, which is removed at exit. Call it once. */
const char *fuzz_folder(void);
