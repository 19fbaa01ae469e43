/* The option --score-on, which run and compare share. */
#ifndef CLI_ARGUMENTS_SCORE_ON_H
#define CLI_ARGUMENTS_SCORE_ON_H

#include "cli/arguments/inputs.h"
#include "cli/arguments/options.h"

struct scoring_arguments {
    struct common_options common;
    struct inputs *inputs;
    const char *score_on;
};

/* For a command's parser, whose input is a struct scoring_arguments. */
extern const struct argp_option score_on_options[];
error_t score_on_parse(int key, char *argument, struct argp_state *state);

/* An array with an object for each of the inputs' settings. NULL on failure. */
json_t *score_on_rows(struct testbed *testbed, const struct inputs *inputs, const char *path,
                      struct error *err);

#endif
