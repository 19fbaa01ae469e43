/* A result is meant to be committed, so its paths must be valid in any checkout. */
#ifndef FOLDER_PORTABLE_PATHS_H
#define FOLDER_PORTABLE_PATHS_H

#include <jansson.h>

/*
 * The path relative to the current folder if it lies under that, and otherwise as it was typed. To be freed.
 */
char *portable_path(const char *typed);

/* Makes the paths in tune.json relative to the current folder. A profile elsewhere keeps only its name. */
void portable_tuning(json_t *tuning);

#endif
