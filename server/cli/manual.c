/* Fills the man page's template from the commands' tables. */
#include "base/assets.h"
#include "base/version.h"
#include "cli/cli.h"

#include <string.h>

/* Prints a request, and then text in which a hyphen is the one that a user types. */
static void print_roff(const char *request, const char *text) {
    fputs(request, stdout);
    for (; *text; text++) {
        if (*text == '-') fputs("\\-", stdout);
        else if (*text == '~') fputs("\\(ti", stdout);
        else putchar(*text);
    }
}

static void print_synopsis(const cli_command *command) {
    printf(".SY \"shoal %s\"\n", command->name);
    print_roff("\\&", command->arguments);
    puts("\n.YS");
}

static void print_command(const cli_command *command) {
    printf(".SS shoal %s\n", command->name);
    print_roff("", command->summary);
    puts(".");
    for (const cli_option *option = command->options; option->name; option++) {
        if (!option->help) continue;
        print_roff(".TP\n\\fB\\-\\-", option->name);
        if (option->placeholder) print_roff(" \\fI", option->placeholder);
        AUTO_FREE char *variable = cli_variable(option);
        if (command->environment) printf("\\fR, or \\fB%s\\fR%s", variable, option->placeholder ? "" : "=1");
        print_roff("\\fR\n", option->help);
        puts(".");
    }
}

static int print_manual(void) {
    const char *text = assets_find("server/cli/", "manual.1")->data;
    for (const char *mark; (mark = strchr(text, '@')); text = strchr(mark + 1, '@') + 1) {
        fwrite(text, 1, (size_t)(mark - text), stdout);
        if (mark[1] == 'V') fputs(SHOAL_VERSION, stdout);
        else
            for (const cli_command *const *command = cli_commands; *command; command++)
                (mark[1] == 'S' ? print_synopsis : print_command)(*command);
    }
    return fputs(text, stdout) < 0 || fflush(stdout) != 0;
}

static const cli_option options[] = {{0}};

const cli_command cli_manual = {
    .name = "manual",
    .arguments = "| man -l -",
    .summary = "Print the man page",
    .options = options,
    .run = print_manual,
};
