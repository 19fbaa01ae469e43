/* What the commands that take a suite share. */
#ifndef CLI_ARGUMENTS_SUITE_H
#define CLI_ARGUMENTS_SUITE_H

#include "cli/arguments/inputs.h"
#include "cli/arguments/options.h"
#include "sim/suite/members.h"

/* Fills `members`, which must be zeroed, with the studies that the user gave. */
bool suite_arguments_open(struct members *members, const struct inputs *inputs,
                          const struct common_options *common, struct error *err);

/* Writes a result that suite_header() began: as JSON, or its `results` or `means` as CSV. */
void suite_arguments_print(GString *out, json_t *result, const struct common_options *common);

#endif
