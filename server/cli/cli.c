#include "cli/cli.h"

#include "base/log.h"
#include "session/link.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 32 };

const cli_command *const cli_commands[] = {&cli_serve, &cli_run, &cli_devices, &cli_check, &cli_manual, NULL};

const cli_command *cli_find(const char *name) {
    const cli_command *const *command = cli_commands;
    while (*command && strcmp((*command)->name, name) != 0) command++;
    return *command;
}

char *cli_variable(const cli_option *option) {
    char *name = memory_format("SHOAL_%s", option->name);
    for (char *c = name; *c; c++) *c = (char)(*c == '-' ? '_' : toupper(*c));
    return name;
}

static void print_help(const cli_command *command) {
    printf("Usage: shoal %s %s\n\n%s.\n\n", command->name, command->arguments, command->summary);
    for (const cli_option *option = command->options; option->name; option++) {
        AUTO_FREE char *form = memory_format("%s %s", option->name, option->placeholder ? option->placeholder : "");
        if (option->help) printf("  --%-18s %s\n", form, option->help);
    }
    if (!command->environment) return;
    AUTO_FREE char *example = cli_variable(command->options);
    printf("\nEach can also come from the environment, as %s and so on, with 1 or 0 for a switch.\n", example);
}

static fault *read_environment(const cli_option *option) {
    AUTO_FREE char *name = cli_variable(option);
    const char *value = getenv(name);
    if (*option->value || !value || !*value) return NULL;
    if (option->placeholder) *option->value = value;
    else if (strcmp(value, "1") == 0 || strcasecmp(value, "true") == 0) *option->value = "";
    else if (strcmp(value, "0") == 0 || strcasecmp(value, "false") == 0) return NULL;
    else return check_fault(name, "must be 1 or 0, not \"%.80s\"", value);
    /* Later messages name only the option. */
    log_line("--%s comes from %s=%s", option->name, name, value);
    return NULL;
}

static bool read_arguments(int argc, char **argv, const cli_command *command) {
    struct option table[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (int i = 0; i < MAX_OPTIONS && command->options[i].name; i++)
        table[i + 1] = (struct option){command->options[i].name,
                                       command->options[i].placeholder ? required_argument : no_argument, NULL, i};
    argv[0] = "shoal"; /* For getopt's messages. */
    int found;
    while ((found = getopt_long(argc, argv, "h", table, NULL)) >= 0 && found < MAX_OPTIONS)
        *command->options[found].value = optarg ? optarg : "";
    if (found == 'h') {
        print_help(command);
        exit(EXIT_SUCCESS);
    }
    if (found >= 0) return false;
    if (command->operand && optind < argc) *command->operand = argv[optind++];
    if (optind < argc) fprintf(stderr, "shoal: unexpected argument '%s'\n", argv[optind]);
    return optind == argc && (!command->operand || *command->operand);
}

void cli_parse(int argc, char **argv, const cli_command *command) {
    if (!read_arguments(argc, argv, command)) {
        fprintf(stderr, "Usage: shoal %s %s\nSee 'shoal %s --help'.\n", command->name, command->arguments,
                command->name);
        exit(EXIT_BAD_INPUT);
    }
    for (const cli_option *option = command->options; command->environment && option->name; option++) {
        fault *f = read_environment(option);
        if (f) exit(cli_finish(f));
    }
}

fault *cli_number(const char *text, const char *option, const check_rule *rule, double *number) {
    if (!text) return NULL;
    json_auto_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    if (!value) value = json_string_nocheck(text);
    *number = json_number_value(value);
    return check_value(value, option, rule);
}

fault *cli_set_watchdog(const char *text) {
    return cli_number(text, "--watchdog", &(check_rule){.kind = CHECK_NUMBER, .min = 1, .max = 1e9},
                      &link_watchdog_seconds);
}

int cli_finish(fault *f) {
    if (!f) return EXIT_SUCCESS;
    fprintf(stderr, "shoal: %s\n", fault_message(f));
    int status = fault_status(f) < 500 ? EXIT_BAD_INPUT : EXIT_FAILURE;
    json_decref(f);
    return status;
}
