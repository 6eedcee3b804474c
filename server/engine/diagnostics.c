#include "engine/diagnostics.h"

#include "model/model.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DIAGNOSTICS = 20 };

fault *diagnostics_from_log(const char *log) {
    /* Mesa writes "0:12(5): error: text" and NVIDIA "0(12) : error C1008: text". */
    regex_t pattern;
    regcomp(&pattern, "^[0-9]+[:(]([0-9]+)[^:]*: *[a-z ]*error[^:]*: *(.*)$", REG_EXTENDED | REG_NEWLINE);
    fault *f = NULL;
    regmatch_t match[3];
    const char *rest = log;
    long previous = -1;
    for (int n = 0; n < MAX_DIAGNOSTICS && regexec(&pattern, rest, COUNT_OF(match), match, 0) == 0; n++) {
        long line = strtol(rest + match[1].rm_so, NULL, 10);
        AUTO_FREE char *message = memory_format("%.*s", (int)(match[2].rm_eo - match[2].rm_so), rest + match[2].rm_so);
        char *list = strstr(message, "; candidates are:");
        if (list) *list = '\0';
        /* Further errors on a line mostly follow from its first. */
        if (line != previous)
            f = model_diagnostic(f, line >= 1 && line < DIAGNOSTICS_ENGINE_LINE ? (int)line : 1, message);
        previous = line;
        rest += match[0].rm_eo;
    }
    regfree(&pattern);
    return f ? f : model_diagnostic(NULL, 1, log);
}
