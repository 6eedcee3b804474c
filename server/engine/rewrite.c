#include "engine/rewrite.h"

#include "model/functions.h"

#include <string.h>
#include <sys/param.h>

#define NEVER_TAKEN_EXIT " if (SHOAL_NEVER) break; else "

enum { MAX_OPEN_DOS = 64 };

/* The parenthesis that closes the one at `open`; NULL if there is none. */
static const char *closing(const char *open) {
    int depth = 0;
    for (const char *c = open; *open == '(' && *c; c++)
        if ((depth += (*c == '(') - (*c == ')')) == 0) return c;
    return NULL;
}

/* Whether the header of a for loop has no condition, or `true`. */
static bool never_ends(const char *open, const char *close) {
    const char *condition = memchr(open, ';', (size_t)(close - open));
    if (!condition) return false;
    condition = source_skip_blanks(condition + 1);
    return *source_skip_blanks(condition + (strncmp(condition, "true", 4) == 0 ? 4 : 0)) == ';';
}

void rewrite_loops(FILE *out, const char *code) {
    int depth = 0, open_dos[MAX_OPEN_DOS], do_count = 0;
    const char *do_body = NULL;
    for (const char *c = code; *c;) {
        size_t length = source_word_length(c);
        const char *open = source_skip_blanks(c + length), *close = NULL;
        depth += (*c == '{') - (*c == '}');
        if (source_is_word(c, "do") && do_count < MAX_OPEN_DOS) {
            open_dos[do_count++] = depth;
            do_body = open;
            fputs("do" NEVER_TAKEN_EXIT, out);
        } else if (source_is_word(c, "while") && c != do_body && do_count && open_dos[do_count - 1] == depth) {
            do_count--;
            fputs("while", out);
        } else if (source_is_word(c, "while") && (close = closing(open))) {
            fprintf(out, "while (true)" NEVER_TAKEN_EXIT "if (!%.*s) break; else ", (int)(close + 1 - c - 5), c + 5);
            length = (size_t)(close + 1 - c);
        } else if (source_is_word(c, "for") && (close = closing(open)) && never_ends(open, close)) {
            length = (size_t)(close + 1 - c);
            fprintf(out, "%.*s" NEVER_TAKEN_EXIT, (int)length, c);
        } else {
            length += !length;
            fwrite(c, 1, length, out);
        }
        c += length;
    }
}

char *rewrite_prepare(const char *code) {
    bool fits;
    const char *function = source_find_function(code, FUNCTIONS_PREPARE, &fits);
    /* An open brace can make it part of a declaration that was blanked. The compiler then has the say. */
    if (!fits) return memory_format("%s", code);
    const char *name = source_skip_blanks(source_find_word(function, "PerStep") + strlen("PerStep")),
               *c = strchr(function, '{');
    AUTO_FREE char *parameter = memory_format("%.*s", (int)source_word_length(name), name);
    char *result;
    size_t size;
    FILE *out = memory_stream(&result, &size);
    fprintf(out, "%.*sprepare()", (int)(function - code), code);
    for (const char *dropped = function; dropped < c; dropped++)
        if (*dropped == '\n') fputc('\n', out);
    int depth = 0;
    do {
        size_t length = MAX(source_word_length(c), 1);
        depth += (*c == '{') - (*c == '}');
        if (*parameter && source_is_word(c, parameter) && c[-1] != '.') fputs("shoal_values", out);
        else fwrite(c, 1, length, out);
        c += length;
    } while (*c && depth);
    fputs(c, out);
    fclose(out);
    return result;
}
