#include "model/webgl_tokens.h"

#include "model/model.h"
#include "model/source.h"

#include <ctype.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void *webgl_lexicon_new(webgl_lexicon *lexicon, size_t size) {
    void **block = memory_new(sizeof *block + size);
    *block = lexicon->blocks;
    lexicon->blocks = block;
    return block + 1;
}

static void keep(void *word) {}

void webgl_lexicon_free(webgl_lexicon *lexicon) {
    tdestroy(lexicon->tree, keep);
    for (void **block = lexicon->blocks, **next; block; block = next) {
        next = *block;
        free(block);
    }
}

static int compare_words(const void *left, const void *right) {
    const webgl_word *a = left, *b = right;
    return a->length == b->length ? memcmp(a->text, b->text, a->length) : a->length < b->length ? -1 : 1;
}

static bool starts_number(const char *c) { return isdigit((unsigned char)c[*c == '.']); }

webgl_word *webgl_lexicon_word(webgl_lexicon *lexicon, const char *text, size_t length) {
    webgl_word **character = &lexicon->characters[(unsigned char)*text];
    if (length == 1 && *character) return *character;
    bool number = starts_number(text);
    webgl_word key = {.text = text, .length = length},
               **found = number ? NULL : tfind(&key, &lexicon->tree, compare_words);
    if (found) return *found;
    webgl_word *word = webgl_lexicon_new(lexicon, sizeof *word + length + 1);
    word->text = text = memcpy(word + 1, text, length);
    word->length = length;
    word->kind = number                                      ? WORD_NUMBER
                 : source_word_length(text)                  ? WORD_NAME
                 : strchr("+-*/%<>=!&|^~?:;,.()[]{}", *text) ? WORD_MARK
                                                             : WORD_ILLEGAL;
    if (!number) memory_checked(tsearch(word, &lexicon->tree, compare_words));
    if (length == 1) *character = word;
    return word;
}

void webgl_tokens_add(webgl_tokens *tokens, webgl_token token) {
    if (tokens->count == tokens->room) {
        tokens->room = 2 * tokens->room + 8;
        tokens->at = memory_checked(reallocarray(tokens->at, tokens->room, sizeof token));
    }
    tokens->at[tokens->count++] = token;
}

void webgl_tokens_free(webgl_tokens *tokens) { free(tokens->at); }

bool webgl_token_is(webgl_token token, const char *text) {
    return token.word && *token.word->text == *text && strcmp(token.word->text, text) == 0;
}

fault *webgl_token_fault(webgl_token token, const char *format, ...) {
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return model_diagnostic(NULL, token.line, message);
}

static size_t line_break_length(const char *c) { return *c == '\r' ? 1 + (c[1] == '\n') : *c == '\n'; }

/* Joins each line that ends in a backslash to the next, and makes up for it with an empty line. The caller frees it. */
static char *join_lines(const char *text) {
    char *joined = memory_new(strlen(text) + 1), *out = joined;
    size_t owed = 0;
    for (const char *c = text; *c;) {
        if (*c == '\\' && line_break_length(c + 1)) {
            c += 1 + line_break_length(c + 1);
            owed++;
        } else if (line_break_length(c)) {
            c += line_break_length(c);
            for (*out++ = '\n'; owed; owed--) *out++ = '\n';
        } else {
            *out++ = *c++;
        }
    }
    return joined;
}

static size_t token_length(const char *c) {
    size_t length = source_word_length(c);
    if (starts_number(c)) {
        bool hexadecimal = tolower((unsigned char)c[1]) == 'x';
        while (c[length] == '.' ||
               (!hexadecimal && tolower((unsigned char)c[length - 1]) == 'e' && (c[length] == '+' || c[length] == '-')))
            length += 1 + source_word_length(c + length + 1);
    }
    if (length) return length;
    if (c[1] == *c && strchr("+-<>&|^", *c)) return (*c == '<' || *c == '>') && c[2] == '=' ? 3 : 2;
    return c[1] == '=' && strchr("+-*/%<>=!&|^", *c) ? 2 : 1;
}

fault *webgl_tokens_read(webgl_lexicon *lexicon, const char *text, int offset, webgl_tokens *tokens) {
    AUTO_FREE char *joined = join_lines(source_skip_mark(text));
    webgl_token token = {.line = offset + 1, .starts_line = true, .from_site = offset == WEBGL_SITE_LINE};
    for (const char *c = joined; *c;) {
        if (c[0] == '/' && c[1] == '/') {
            c += strcspn(c, "\n");
        } else if (c[0] == '/' && c[1] == '*') {
            const char *close = strstr(c + 2, "*/");
            if (!close) return webgl_token_fault(token, "this comment is never closed");
            for (; c < close + 2; c++) token.line += *c == '\n';
            token.spaced = true;
        } else if (isspace((unsigned char)*c)) {
            token.line += *c == '\n';
            token.starts_line |= *c++ == '\n';
            token.spaced = true;
        } else {
            token.word = webgl_lexicon_word(lexicon, c, token_length(c));
            webgl_tokens_add(tokens, token);
            c += token.word->length;
            token.starts_line = token.spaced = false;
        }
    }
    return NULL;
}
