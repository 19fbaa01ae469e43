/*
 * Guesses which files a shell command names. It errs towards too many, as a word that is no file does no
 * harm.
 */
#ifndef CLI_CONFIRM_COMMAND_PATHS_H
#define CLI_CONFIRM_COMMAND_PATHS_H

#include "callgraph/support/base.h"

/*
 * Adds each word of the command, and each target of a redirection, as an absolute path to be freed. Variables
 * are expanded, and the scripts that the command names are searched too.
 */
void command_add_paths(GPtrArray *paths, const char *command, const char *folder, char **environment);

/* Adds the argument itself, and the FILE of `--option=FILE` and of `-oFILE`. */
void argument_add_paths(GPtrArray *paths, const char *argument, const char *folder);

#endif
