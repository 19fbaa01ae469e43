/* Runs the user's own build and benchmark. */
#ifndef CLI_TOOLCHAIN_CONFIRM_H
#define CLI_TOOLCHAIN_CONFIRM_H

#include "callgraph/support/error.h"

/*
 * Runs a shell command with `flags_path` in $INLINESIM_FLAGS, and reads a size and a cost from its last line.
 * The launcher may be NULL. It gets our standard input; `lacked_input` is as in a shell result.
 */
bool confirm_run(const char *command, const char *launcher, const char *flags_path, double timeout_seconds,
                 double figures[2], bool *lacked_input, struct error *err);

#endif
