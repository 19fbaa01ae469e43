/*
 * Finds the files that a run of the workload writes, by comparing snapshots from before and after it. Only
 * one workload runs at a time, and no build meanwhile. But unrelated programs may write too, so a file counts
 * as the workload's only if it lies in the build tree or has been "claimed" for it.
 *
 * A file is named by its real path. In the build tree, the name starts with "$INLINESIM_BUILD" instead, so
 * that builds in different workspaces can be compared.
 */
#ifndef CLI_CONFIRM_FILE_WATCH_H
#define CLI_CONFIRM_FILE_WATCH_H

#include "cli/record/workload.h"

struct written_file {
    struct digest whole;
    struct digest tail; /* what lies past its earlier end, in case it was appended to */
};

/* `skipped` is a folder that inlinesim itself writes in. */
struct file_watch *file_watch_new(const char *skipped);
void file_watch_free(struct file_watch *watch);

/*
 * Takes the snapshot before a run, and claims the files that its commands name. A `wide` snapshot also covers
 * the project's sources, and the folders that the commands name.
 */
void file_watch_begin(struct file_watch *watch, const struct workload *workload, bool wide);

/* Claims the workload's `paths`, and gives the files that the run wrote, from name to struct written_file. */
GTree *file_watch_end(struct file_watch *watch, const struct workload *workload);

void file_watch_claim(struct file_watch *watch, const char *name);
bool file_watch_owns(const struct file_watch *watch, const char *name);

#endif
