/*
 * Finds the files that a run of the workload writes, by looking at them before and after. Only one workload
 * runs at a time, and no build meanwhile. Other programs may write too, so a file is the workload's own only
 * if it lies in the build tree, or has been claimed.
 *
 * A file's name is its real path, but starts with "$INLINESIM_BUILD" in the build tree, whichever that is.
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
 * Call these around a run. What its commands and its `paths` name is claimed. A `wide` look also covers the
 * project, and the folders that are named. The second gives a tree from name to struct written_file.
 */
void file_watch_begin(struct file_watch *watch, const struct workload *workload, bool wide);
GTree *file_watch_end(struct file_watch *watch, const struct workload *workload);

void file_watch_claim(struct file_watch *watch, const char *name);
bool file_watch_owns(const struct file_watch *watch, const char *name);

#endif
