/* Writes WebGL's tokens as GLSL 4.50, each on its line, and under a name that no driver reserves. */
#pragma once

#include "model/webgl_tokens.h"

/* What goes before a user's name, and before one that the user took over from the site. */
#define WEBGL_PREFIX "webgl_"
#define WEBGL_OWN_PREFIX "WEBGL_"

typedef enum {
    ROLE_USER,
    ROLE_KEYWORD,
    ROLE_QUALIFIER,
    ROLE_PRECISION,
    ROLE_FUNCTION,
    ROLE_VOID,
    ROLE_VALUE,
    ROLE_SAMPLER
} webgl_role;

typedef struct webgl_meaning {
    webgl_role role;
    struct webgl_struct *structure; /* The one of this name that is in scope. */
    const webgl_word *given;        /* The type with which the site declares this name. */
    bool own;                       /* The user has declared it again. */
    bool varies;                    /* It is a global variable that has no value until a pixel starts. */
} webgl_meaning;

/* Code without macros, whose brackets all match. */
typedef struct {
    webgl_tokens tokens; /* Empty ones follow the last. */
    size_t *partners;    /* For each bracket, where the other is. */
    bool desktop;
} webgl_code;

typedef struct {
    FILE *file;
    const webgl_code *code;
    int line;
} webgl_writer;

/* Gives each name its meaning, drops precisions and matches brackets. Free the code either way. */
fault *webgl_code_make(webgl_lexicon *lexicon, int version, const webgl_tokens *expanded, webgl_code *code);
void webgl_code_free(webgl_code *code);
/* ROLE_KEYWORD for what is no name. */
webgl_role webgl_role_of(webgl_token token);

/* The caller frees the name. */
char *webgl_name(const webgl_code *code, webgl_token token);
/* Goes on to the token's line, unless that has just been passed. */
void webgl_write_line(webgl_writer *w, size_t at);
/* Writes the tokens up to `end` as a declaration needs them. */
void webgl_write(webgl_writer *w, size_t at, size_t end);
/* Writes them as an expression, in which an index stays within its array, vector or matrix. */
void webgl_write_expression(webgl_writer *w, size_t at, size_t end);
