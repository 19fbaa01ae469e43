/*
 * Keeps a list of a command's inputs, so that none is overwritten. The list owns its texts. It holds paths
 * and not inodes, as the inode of a removed input may be reused for an output.
 */
#ifndef FOLDER_GUARDED_H
#define FOLDER_GUARDED_H

#include "inliner/setting.h"

/* Adds a file, "-" for standard input, the files of a study, or the IR in a folder of dumps. */
void guarded_add(GPtrArray *inputs, const char *path);

/* Adds a setting's plugin, and the files that its text parameters name. */
void guarded_add_setting(GPtrArray *inputs, const struct setting *setting);

/* Fails if `path` leads to one of the inputs. */
bool guarded_check(const GPtrArray *inputs, const char *path, struct error *err);

bool guarded_has(const GPtrArray *inputs, const char *path);

#endif
