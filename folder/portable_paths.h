/* A result is for committing, so it names files in a way that holds in any checkout. */
#ifndef FOLDER_PORTABLE_PATHS_H
#define FOLDER_PORTABLE_PATHS_H

#include <jansson.h>

/* From the current folder if it lies under that, and otherwise as it was typed. To be freed. */
char *portable_path(const char *typed);

/* Starts each path in a tuning's JSON at the current folder. A profile elsewhere keeps only its name. */
void portable_tuning(json_t *tuning);

#endif
