/* The numbered folders in a result's builds/, one for each build that `tune` made. */
#ifndef FOLDER_BUILD_FOLDERS_H
#define FOLDER_BUILD_FOLDERS_H

#include <glib.h>

/* The subfolder of builds/ in which a new tune builds, until it replaces an earlier tune's result. */
#define NEW_BUILDS ".new"

/* The record in each build's folder; see cli/confirm/finished.h. */
#define FINISHED_FILE "measured.json"

/*
 * Removes the folders in `builds` from number `first` on. Inputs, and files that inlinesim did not write,
 * stay.
 */
void build_folders_remove(const char *builds, unsigned first, const GPtrArray *inputs);

/*
 * Moves the folders from NEW_BUILDS up into `builds`. It leaves symbolic links behind, since flags and
 * messages have named the old paths.
 */
void build_folders_move_up(const char *builds);

#endif
