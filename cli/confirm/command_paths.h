/* Guesses which files a line of shell names. A word that is no file does no harm, so it errs on that side. */
#ifndef CLI_CONFIRM_COMMAND_PATHS_H
#define CLI_CONFIRM_COMMAND_PATHS_H

#include "callgraph/support/base.h"

/*
 * Adds, as an absolute path to be freed, each word and each target of a redirection, with variables expanded;
 * and the same for the scripts that it names.
 */
void command_add_paths(GPtrArray *paths, const char *command, const char *folder, char **environment);

/* Adds the argument itself, and the FILE of `--option=FILE` and of `-oFILE`. */
void argument_add_paths(GPtrArray *paths, const char *argument, const char *folder);

#endif
