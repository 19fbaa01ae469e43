/* The numbered folders in a result's builds/, one for each build that `tune` made. */
#ifndef FOLDER_BUILD_FOLDERS_H
#define FOLDER_BUILD_FOLDERS_H

#include <glib.h>

/* In builds/: where they are made while those of an earlier tuning are still wanted. */
#define NEW_BUILDS ".new"

/* In each: see cli/confirm/finished.h. */
#define FINISHED_FILE "measured.json"

/* Removes those in `builds` from this number on, but for inputs and for files that inlinesim did not write.
 */
void build_folders_remove(const char *builds, unsigned first, const GPtrArray *inputs);

/* Moves them up from NEW_BUILDS, and leaves links, since flags and messages have named that place. */
void build_folders_move_up(const char *builds);

#endif
