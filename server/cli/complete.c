/* Shell completion. Where it prints nothing, the shell offers file names. */
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>

static void offer(const char *typed, const char *prefix, const char *name) {
    AUTO_FREE char *word = memory_format("%s%s", prefix, name);
    if (strncmp(word, typed, strlen(typed)) == 0) puts(word);
}

static void offer_commands(const char *typed) {
    for (const cli_command *const *command = cli_commands; *command; command++) offer(typed, "", (*command)->name);
    offer(typed, "--", "help");
    offer(typed, "--", "version");
}

static void offer_arguments(const cli_command *command, const char *previous, const char *typed) {
    if (strcmp(previous, "--device") == 0) {
        offer(typed, "", "gpu");
        offer(typed, "", "cpu");
    }
    for (const cli_option *option = command->options; option->name; option++)
        if (option->placeholder && strncmp(previous, "--", 2) == 0 && strcmp(previous + 2, option->name) == 0) return;
    if (*typed != '-' && command->operand) return;
    for (const cli_option *option = command->options; option->name; option++)
        if (option->help) offer(typed, "--", option->name);
    offer(typed, "--", "help");
}

int cli_complete(void) {
    const char *whole = getenv("COMP_LINE"), *point = getenv("COMP_POINT");
    if (!whole || !point) return cli_finish(fault_new(FAULT_bad_request, "this is for the shell's `complete -C`"));
    /* The cursor's place counts characters, not bytes. */
    size_t end = 0;
    for (long left = strtol(point, NULL, 10); whole[end] && left > 0; left--) do
            end++;
        while ((whole[end] & 0xc0) == 0x80);
    AUTO_FREE char *line = memory_format("%.*s", (int)end, whole);
    const char *name = NULL, *previous = NULL, *typed = NULL;
    for (char *rest = line; rest;) {
        if (typed && *typed) {
            if (previous && !name) name = typed;
            previous = typed;
        }
        typed = strsep(&rest, " =");
    }
    if (previous && !name) offer_commands(typed);
    else if (name && cli_find(name)) offer_arguments(cli_find(name), previous, typed);
    return EXIT_SUCCESS;
}
