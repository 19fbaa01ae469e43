/* Writes the folder that `export` and `tune` hand to a build. docs/export.md lists its files. */
#ifndef CLI_TOOLCHAIN_EXPORT_FILES_H
#define CLI_TOOLCHAIN_EXPORT_FILES_H

#include "sim/export/export.h"
#include "sim/study/study.h"

/* Makes the folder if need be, and gives its absolute path, to be freed. NULL on failure. */
char *folder_prepare(const char *folder, struct error *err);

/* Fails if the file of that name in the folder is an input. */
bool folder_check(const char *folder, const char *name, struct error *err);

/* What export_write() may write beside the flags. */
enum export_extras { EXPORT_PLAN = 1, EXPORT_REPLAY = 2, EXPORT_CALLS = 4 };

/* Fails if export_write() would replace an input. `extras` holds enum export_extras. */
bool export_check(const char *folder, const struct profile *input, unsigned extras, struct error *err);

/* `folder` is absolute, and `study` may be NULL. With `replay`, there is a replay file too. */
bool export_write(const struct export *export, const struct runner *runner, const struct study *study,
                  const char *folder, bool replay, struct error *err);

#endif
