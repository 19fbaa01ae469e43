/* Writes the folder that `export` and `tune` hand to a build. docs/export.md lists its files. */
#ifndef CLI_EXPORT_FILES_H
#define CLI_EXPORT_FILES_H

#include "sim/export/export.h"

/* Makes the folder if need be, and gives its absolute path, to be freed. NULL on failure. */
char *folder_prepare(const char *folder, struct error *err);

/* `folder` is absolute. With `replay`, there is a replay file too. */
bool export_write(const struct export *export, const struct runner *runner, const char *folder, bool replay,
                  struct error *err);

/* Says what was written, how to build with it, and what cannot be forced. */
void export_describe(GString *out, const struct export *export, const char *folder);

#endif
