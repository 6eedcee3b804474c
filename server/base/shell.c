#include "base/shell.h"

#include "base/check.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

char *shell_find(const char *program) {
    const char *path = getenv("PATH");
    AUTO_FREE char *folders = memory_format("%s", path ? path : "/bin:/usr/bin");
    for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
        char *found = memory_format("%s/%s", *folder ? folder : ".", program);
        if (access(found, X_OK) == 0) return found;
        free(found);
    }
    return NULL;
}
