/* What the commands that take a suite share. */
#ifndef CLI_ARGUMENTS_SUITE_H
#define CLI_ARGUMENTS_SUITE_H

#include "cli/arguments/inputs.h"
#include "cli/arguments/options.h"
#include "sim/suite/members.h"

/* Fills zeroed members for the suite that was given. */
bool suite_arguments_open(struct members *members, const struct inputs *inputs,
                          const struct common_options *common, struct error *err);

/* Writes a suite's result, from suite_header() on: as JSON, or its `results` or `means` as CSV. */
void suite_arguments_print(GString *out, json_t *result, const struct common_options *common);

#endif
