#include "base/version.h"
#include "cli/cli.h"
#include "worker/worker.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"serve", "Host simulation sessions, the API and the viewer", cli_serve},
    {"run", "Run a job file: sweeps and schedules, with no daemon", cli_run},
    {"devices", "List the devices that sessions can use", cli_devices},
    {"check", "Compile a model file and report its problems", cli_check},
};

static void print_help(FILE *out) {
    fputs("Usage: shoal COMMAND [OPTIONS]\n\nShoal runs particle simulations on a GPU, driven by curl and watched in a "
          "browser.\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++) fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\nSee 'shoal COMMAND --help' and 'shoal --version'.\n", out);
}

int main(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "";
    if (strcmp(name, "worker") == 0) return worker_main();
    if (strcmp(name, "--version") == 0) return puts("shoal " SHOAL_VERSION) < 0;
    bool help = strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0;
    if (help || argc < 2) {
        print_help(help ? stdout : stderr);
        return help ? EXIT_SUCCESS : EXIT_BAD_INPUT;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(name, commands[i].name) == 0) return commands[i].run(argc - 1, argv + 1);
    json_auto_t *known = json_object();
    for (size_t i = 0; i < COUNT_OF(commands); i++) json_object_set_new(known, commands[i].name, json_null());
    return cli_finish(fault_suggest(fault_new(FAULT_bad_request, "there is no command \"%.80s\"", name), name, known));
}
