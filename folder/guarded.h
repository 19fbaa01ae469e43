/*
 * Nothing may overwrite what it reads. These keep a list of the inputs, which owns its texts. It has paths
 * and not inodes: a file that has gone since may have left its inode to an output.
 */
#ifndef FOLDER_GUARDED_H
#define FOLDER_GUARDED_H

#include "inliner/setting.h"

/* Adds a file, "-" for standard input, the files of a study, or the IR in a folder of dumps. */
void guarded_add(GPtrArray *inputs, const char *path);

/* Adds a setting's plugin, and the files that its texts name. */
void guarded_add_setting(GPtrArray *inputs, const struct setting *setting);

/* Fails if `path` is one of them by any name. */
bool guarded_check(const GPtrArray *inputs, const char *path, struct error *err);

bool guarded_has(const GPtrArray *inputs, const char *path);

#endif
