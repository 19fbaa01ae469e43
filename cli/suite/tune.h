/* `tune` on several studies. */
#ifndef CLI_SUITE_TUNE_H
#define CLI_SUITE_TUNE_H

#include "cli/arguments/suite.h"
#include "sim/tune/tune.h"

/* Writes the flags into `folder`, and prints the result. Gives an exit status. */
int tune_suite(const struct inputs *inputs, const struct common_options *common,
               const struct tune_options *options, size_t points, const char *folder);

#endif
