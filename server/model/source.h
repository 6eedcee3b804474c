/* The text of a model file. Every change here keeps each line where the user put it. */
#pragma once

#include "base/blob.h"

typedef struct {
    const char *text;
    size_t size;
    int line;
} source_header;

/* Finds the header in a NUL-terminated file, and gives the code as ASCII with no comments. The caller frees *code. */
fault *source_split(const char *file, char **code, source_header *header);
/* Puts each included library on the line of its #include, drops #version, and moves #extension lines to *extensions.
 * The caller frees both texts. */
fault *source_expand(const char *code, char **expanded, char **extensions);
/* The file with each library in the place of its #include, so that it means the same to a release with other libraries.
 * The caller frees it. */
char *source_bundle(const char *file);
/* Whether that gives this mapped bundle. */
bool source_bundles_to(const blob *file, const blob *bundle);
/* The line of a key such as "params.speed.min", or of the deepest part of it that the header has. */
int source_key_line(const source_header *header, const char *path);

typedef struct {
    const char *result, *name, *parameters;
} source_function;

/* The name in a definition with that result and name, or NULL. `fits` tells whether it takes those parameters, by any
 * names. */
const char *source_find_function(const char *code, source_function wanted, bool *fits);
/* The diagnostic for a file that has lost its line breaks. */
fault *source_lost_lines(void);
/* What follows the white space at `c`, or the byte-order mark if there is one. */
const char *source_skip_blanks(const char *c);
const char *source_skip_mark(const char *text);
/* The end of the preprocessor line at `c`. */
const char *source_directive_end(const char *c);
int source_line_of(const char *text, const char *at);
int source_last_line(const char *code);
/* The length of the identifier or number at the start of `text`, and whether it is `word`. */
size_t source_word_length(const char *text);
bool source_is_word(const char *text, const char *word);
/* The next use of an identifier, or NULL. */
const char *source_find_word(const char *text, const char *word);
