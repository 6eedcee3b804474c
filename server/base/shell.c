#include "base/shell.h"

#include "base/check.h"

#include <string.h>

char *shell_word(const char *text) {
    if (!text[strspn(text, CHECK_ALPHANUMERIC "/._-:")]) return memory_format("%s", text);
    char *word;
    size_t size;
    FILE *out = memory_stream(&word, &size);
    fputc('\'', out);
    for (; *text; text++) fprintf(out, *text == '\'' ? "'\\%c'" : "%c", *text);
    fputc('\'', out);
    fclose(out);
    return word;
}
