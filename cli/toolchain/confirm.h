/* Runs the user's own build and benchmark. */
#ifndef CLI_TOOLCHAIN_CONFIRM_H
#define CLI_TOOLCHAIN_CONFIRM_H

#include "callgraph/support/error.h"

/*
 * Runs a shell command with `flags_path` in $INLINESIM_FLAGS, and reads a size and a cost from its last line.
 * The launcher may be NULL. Past the timeout, or on an interruption, it is killed with all that it started.
 */
bool confirm_run(const char *command, const char *launcher, const char *flags_path, double timeout_seconds,
                 double figures[2], struct error *err);

#endif
