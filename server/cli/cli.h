/* The commands. Each takes the arguments after its name, and gives the exit status. */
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
    const char *usage, *summary;
    const cli_option *options; /* They end with a NULL name. */
    const char **operand;      /* If set, the command takes exactly one. */
} cli_syntax;

/* Reads argv from index 1. It exits after --help, or on bad usage. */
void cli_parse(int argc, char **argv, const cli_syntax *syntax);
/* Reads the value of an option. If that is NULL, *number stays as it is. */
fault *cli_number(const char *text, const char *option, const check_rule *rule, double *number);
/* Prints and frees a fault, if there is one, and gives the exit status for it. */
int cli_finish(fault *f);

int cli_serve(int argc, char **argv);
int cli_run(int argc, char **argv);
int cli_devices(int argc, char **argv);
int cli_check(int argc, char **argv);
