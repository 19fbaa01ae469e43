/*
 * No command may overwrite what it reads. Each argument that names an input is noted here as it is parsed,
 * and each file that the user asked for is written through here.
 */
#ifndef CLI_GUARD_H
#define CLI_GUARD_H

#include "callgraph/support/error.h"

/* Notes an input: a file, "-" for standard input, a study or a folder of dumps. It returns `path`. */
char *guard_input(const char *path);

/* Fails if `path` leads to one of the inputs. A command calls this before its long work. */
bool guard_check(const char *path, struct error *err);

/* The inputs so far, as folder/guarded.h takes them. */
GPtrArray *guard_list(void);

/* guard_check(), then file_write(). */
bool guard_write(const char *path, const void *data, size_t size, struct error *err);

/* Makes the folder if need be, and gives its absolute path, to be freed. NULL on failure. */
char *folder_prepare(const char *folder, struct error *err);

/* Fails if the file of that name in the folder is an input. */
bool folder_check(const char *folder, const char *name, struct error *err);

#endif
