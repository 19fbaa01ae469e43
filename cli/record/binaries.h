/* What a build made: the program, and the project's own shared libraries. */
#ifndef CLI_RECORD_BINARIES_H
#define CLI_RECORD_BINARIES_H

#include "callgraph/elf/linking.h"
#include "cli/record/workspace.h"

/*
 * Each gives a list of struct elf_file, with the program first and with real paths, or NULL. The first has
 * every shared library in the build's folder, and the second those that are named, from the folder.
 */
GPtrArray *binaries_find(const struct workspace *workspace, const char *program, struct error *err);
GPtrArray *binaries_open(const struct workspace *workspace, char *const *names, struct error *err);

/* The names of the program, of those that `used` marks, and of all that these need. `used` may be NULL. */
GStrv binaries_in_use(const GPtrArray *binaries, const char *folder, const bool *used);

/* Every file under a build's folder but CMake's own, in a fixed order. Links are not followed. */
GPtrArray *build_folder_files(const char *top);

/* Whether the name is that of a shared library. */
bool binaries_is_library(const char *path);

/* As realpath(), but it follows libtool's script to the program in .libs beside it. */
char *binaries_real_path(const char *path);

double binaries_text_bytes(const GPtrArray *binaries);

#endif
