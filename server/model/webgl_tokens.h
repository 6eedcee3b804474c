/* WebGL source as a list of tokens. */
#pragma once

#include "base/fault.h"

#include <limits.h>

/* Lines from here on are those of Shadertoy's Common tab, and of the file in kernels/foreign that goes in front. */
enum { WEBGL_COMMON_LINE = 1100000, WEBGL_SITE_LINE = 1900000 };
/* The version of code that is GLSL 4.50 already. It keeps its names and its indexes, and has no #line. */
enum { WEBGL_DESKTOP = 450 };
/* Of one pass's code, once its macros are expanded, and once it is translated. */
enum { WEBGL_MAX_BYTES = 8 << 20 };

typedef enum { WORD_NAME, WORD_NUMBER, WORD_MARK, WORD_ILLEGAL } webgl_word_kind;

/* Names and marks that are spelled alike share one of these. */
typedef struct {
    const char *text;
    size_t length;
    webgl_word_kind kind;
    struct webgl_macro *macro;     /* For webgl_macros.c. */
    struct webgl_meaning *meaning; /* For webgl.c. */
} webgl_word;

typedef struct {
    webgl_word *word; /* NULL past the end. */
    int line;
    bool starts_line : 1, spaced : 1; /* What comes before it. */
    bool from_site : 1;
    bool spent : 1; /* It was met inside the macro that it names, so it never expands. */
} webgl_token;

typedef struct {
    webgl_token *at;
    size_t count, room;
} webgl_tokens;

/* Owns the words, and what hangs on them. It starts as zeros. */
typedef struct {
    void *tree, *blocks;
    webgl_word *characters[UCHAR_MAX + 1];
} webgl_lexicon;

#define AUTO_TOKENS __attribute__((cleanup(webgl_tokens_free)))
#define AUTO_LEXICON __attribute__((cleanup(webgl_lexicon_free)))

/* Appends the tokens of `text`, whose lines count on from `offset`. */
fault *webgl_tokens_read(webgl_lexicon *lexicon, const char *text, int offset, webgl_tokens *tokens);
void webgl_tokens_add(webgl_tokens *tokens, webgl_token token);
void webgl_tokens_free(webgl_tokens *tokens);
bool webgl_token_is(webgl_token token, const char *text);
/* A diagnostic on the token's line. */
fault *webgl_token_fault(webgl_token token, const char *format, ...) PRINTF_LIKE(2) __attribute__((returns_nonnull));

webgl_word *webgl_lexicon_word(webgl_lexicon *lexicon, const char *text, size_t length);
/* Zeroed memory that lasts as long as the lexicon. */
void *webgl_lexicon_new(webgl_lexicon *lexicon, size_t size) __attribute__((returns_nonnull));
void webgl_lexicon_free(webgl_lexicon *lexicon);
