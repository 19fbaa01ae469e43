/* Runs the user's own build and benchmark. */
#ifndef CLI_TOOLCHAIN_CONFIRM_H
#define CLI_TOOLCHAIN_CONFIRM_H

#include "callgraph/support/error.h"

/*
 * Runs a shell command with `flags_path` in $INLINESIM_FLAGS, and reads a size and a cost from its last line.
 * The command gets our standard input. `launcher` is as in struct shell_job, and `lacked_input` as in struct
 * shell_result.
 */
bool confirm_run(const char *command, const char *launcher, const char *flags_path, double timeout_seconds,
                 double figures[2], bool *lacked_input, struct error *err);

#endif
