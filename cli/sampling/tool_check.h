/* Quick checks that the recorder's tools work, so that a broken one is reported before a long build. */
#ifndef CLI_SAMPLING_TOOL_CHECK_H
#define CLI_SAMPLING_TOOL_CHECK_H

#include "callgraph/support/error.h"

/*
 * Runs a shell command, in `folder` unless that is NULL. If it fails, the message is `failure` and its
 * output.
 */
bool tool_check(const char *command, const char *folder, const char *failure, struct error *err);

bool tool_check_profgen(const char *profgen, struct error *err);

#endif
