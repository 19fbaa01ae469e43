/* The arguments that most commands share: a PROFILE or a STUDY, --program, --policy, --set and --llvm. */
#ifndef CLI_ARGUMENTS_INPUTS_H
#define CLI_ARGUMENTS_INPUTS_H

#include "cli/cli.h"
#include "sim/open/inputs.h"

/* The input of the parser below. */
struct input_arguments {
    struct inputs *inputs;
    unsigned most_policies; /* 0 means one. */
    bool takes_suite;
};

/*
 * The child parser that parse_command() adds. It takes the plain arguments that the command's own parser
 * leaves. It also makes the settings, so a bad one ends the program during parsing.
 */
extern const struct argp inputs_parser;

/*
 * The setting that a spec's NAME stands for. For argp parsers: an unknown name ends the program as bad usage,
 * and a bad plugin or folder as bad input.
 */
struct setting parse_policy(const struct argp_state *state, const char *spec);

/* Loads the files, and warns of what would make the results misleading. NULL on failure. */
struct testbed *inputs_load(const struct inputs *inputs, struct error *err);

/* Prints the warnings about a finished run, such as for a limit that it could not keep. */
void warn_of_run(const struct runner *runner);

/* Loads the files and runs the first setting. The runner lasts as long as `inputs`. NULL on failure. */
struct runner *inputs_run(struct inputs *inputs, bool record, struct error *err);

#endif
