/* The option --score-on, which run and compare share. */
#ifndef CLI_ARGUMENTS_SCORE_ON_H
#define CLI_ARGUMENTS_SCORE_ON_H

#include "cli/arguments/inputs.h"

#define SCORE_ON_HELP "also count the calls that the plan removes in another profile of the same program"

/* An array with an object for each of the inputs' settings. NULL on failure. */
json_t *score_on_rows(struct testbed *testbed, const struct inputs *inputs, const char *path,
                      struct error *err);

#endif
