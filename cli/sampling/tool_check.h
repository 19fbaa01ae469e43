/* Tries the recorder's programs on next to nothing, so that one that cannot work is named before a build. */
#ifndef CLI_SAMPLING_TOOL_CHECK_H
#define CLI_SAMPLING_TOOL_CHECK_H

#include "callgraph/support/error.h"

/* Runs a line of sh, in `folder` unless that is NULL. An error is `failure`, and then what it printed. */
bool tool_check(const char *command, const char *folder, const char *failure, struct error *err);

/* Whether this qemu runs a program for a target triple with our plugin. */
bool tool_check_qemu(const char *qemu, const char *target, struct error *err);

bool tool_check_profgen(const char *profgen, struct error *err);

#endif
