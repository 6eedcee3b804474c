/* The commands. Their tables feed the parser, the environment, --help, the man page and completion. */
#pragma once

#include "base/check.h"

enum { EXIT_BAD_INPUT = 2 };

typedef struct {
    const char *name;
    const char *placeholder; /* NULL for a flag, whose value becomes "" when it is given. */
    const char *help;        /* NULL for an option that only Shoal itself gives. */
    const char **value;
} cli_option;

typedef struct {
    const char *name;
    const char *arguments; /* As the usage shows them. */
    const char *summary;
    const cli_option *options; /* They end with a NULL name. */
    const char **operand;      /* If set, the command takes exactly one. */
    bool environment;          /* An option that isn't given comes from its cli_variable. */
    int (*run)(void);          /* Gives the exit status. */
} cli_command;

extern const cli_command cli_serve, cli_run, cli_devices, cli_check, cli_manual;
/* They end with NULL. */
extern const cli_command *const cli_commands[];

#define CLI_SUMMARY "Shoal runs particle simulations on a GPU, driven by curl and watched in a browser."

/* NULL if there is none of that name. */
const cli_command *cli_find(const char *name);
/* Fills the command's values from argv, which starts with its name. It exits after --help, or on bad usage. */
void cli_parse(int argc, char **argv, const cli_command *command);
/* SHOAL_STATE_DIR for --state-dir. The caller frees it. */
char *cli_variable(const cli_option *option);
/* Reads the value of an option. If that is NULL, *number stays as it is. */
fault *cli_number(const char *text, const char *option, const check_rule *rule, double *number);
#define CLI_WATCHDOG_OPTION(value) \
    { "watchdog", "S", "End a worker whose step or compile takes longer than this (default: 120)", &(value) }
fault *cli_set_watchdog(const char *text);
/* Prints and frees a fault, if there is one, and gives the exit status for it. */
int cli_finish(fault *f);

/* Prints the words that can end the line in COMP_LINE, for the shell's `complete -C`. */
int cli_complete(void);
