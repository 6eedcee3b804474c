#include "base/version.h"
#include "cli/cli.h"
#include "worker/worker.h"

#include <stdlib.h>
#include <string.h>

static void print_help(FILE *out) {
    fputs("Usage: shoal COMMAND [OPTIONS]\n\n" CLI_SUMMARY "\n\n", out);
    for (const cli_command *const *command = cli_commands; *command; command++)
        fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\nSee 'shoal COMMAND --help' and 'shoal --version'.\n", out);
}

static fault *unknown_command(const char *name) {
    json_auto_t *known = json_object();
    for (const cli_command *const *command = cli_commands; *command; command++)
        json_object_set_new(known, (*command)->name, json_null());
    return fault_suggest(fault_new(FAULT_bad_request, "there is no command \"%.80s\"", name), name, known);
}

int main(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "";
    if (strcmp(name, "worker") == 0) return worker_main(argv[2]);
    if (strcmp(name, "complete") == 0) return cli_complete();
    if (strcmp(name, "--version") == 0) return puts("shoal " SHOAL_VERSION) < 0;
    bool help = strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0;
    if (help || argc < 2) {
        print_help(help ? stdout : stderr);
        return help ? EXIT_SUCCESS : EXIT_BAD_INPUT;
    }
    const cli_command *command = cli_find(name);
    if (!command) return cli_finish(unknown_command(name));
    cli_parse(argc - 1, argv + 1, command);
    return command->run();
}
