#include "cli/cli.h"

#include <getopt.h>
#include <stdlib.h>

enum { MAX_OPTIONS = 16 };

static void print_help(const cli_syntax *syntax) {
    printf("Usage: shoal %s\n\n%s\n\n", syntax->usage, syntax->summary);
    for (const cli_option *option = syntax->options; option->name; option++) {
        AUTO_FREE char *form = memory_format("%s %s", option->name, option->placeholder ? option->placeholder : "");
        if (option->help) printf("  --%-18s %s\n", form, option->help);
    }
}

void cli_parse(int argc, char **argv, const cli_syntax *syntax) {
    struct option table[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (int i = 0; i < MAX_OPTIONS && syntax->options[i].name; i++)
        table[i + 1] = (struct option){syntax->options[i].name,
                                       syntax->options[i].placeholder ? required_argument : no_argument, NULL, i};
    const char *command = argv[0];
    argv[0] = "shoal"; /* For getopt's messages. */
    int found;
    while ((found = getopt_long(argc, argv, "h", table, NULL)) >= 0 && found < MAX_OPTIONS)
        *syntax->options[found].value = optarg ? optarg : "";
    if (found == 'h') {
        print_help(syntax);
        exit(EXIT_SUCCESS);
    }
    if (found < 0 && syntax->operand && optind < argc) *syntax->operand = argv[optind++];
    if (found < 0 && optind == argc && (!syntax->operand || *syntax->operand)) return;
    if (found < 0 && optind < argc) fprintf(stderr, "shoal: unexpected argument '%s'\n", argv[optind]);
    fprintf(stderr, "Usage: shoal %s\nSee 'shoal %s --help'.\n", syntax->usage, command);
    exit(EXIT_BAD_INPUT);
}

fault *cli_number(const char *text, const char *option, const check_rule *rule, double *number) {
    if (!text) return NULL;
    json_auto_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    if (!value) value = json_string_nocheck(text);
    *number = json_number_value(value);
    return check_value(value, option, rule);
}

int cli_finish(fault *f) {
    if (!f) return EXIT_SUCCESS;
    fprintf(stderr, "shoal: %s\n", fault_message(f));
    int status = fault_status(f) < 500 ? EXIT_BAD_INPUT : EXIT_FAILURE;
    json_decref(f);
    return status;
}
