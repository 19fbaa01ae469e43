/* What a build made: the program, and the project's own shared libraries. */
#ifndef CLI_RECORD_BINARIES_H
#define CLI_RECORD_BINARIES_H

#include "callgraph/elf/linking.h"
#include "cli/record/workspace.h"

/*
 * Opens the program and every shared library of ours in the build's folder. It gives a list of struct
 * elf_file, with the program first and with real paths, or NULL on failure.
 */
GPtrArray *binaries_find(const struct workspace *workspace, const char *program, struct error *err);

/* Opens the named binaries, relative to the build's folder, as a list of struct elf_file. NULL on failure. */
GPtrArray *binaries_open(const struct workspace *workspace, char *const *names, struct error *err);

/*
 * The names, relative to `folder`, of the program, of the binaries whose flag in `used` is set, and of the
 * libraries that any of these need. `used` may be NULL.
 */
GStrv binaries_in_use(const GPtrArray *binaries, const char *folder, const bool *used);

/* Every file under a build's folder but CMake's own, in a fixed order. Links are not followed. */
GPtrArray *build_folder_files(const char *top);

/* Whether this processor runs it as a 64-bit program, without an emulator. */
bool binary_runs_here(const struct elf_file *file);

/* Whether the name is that of a shared library. */
bool binaries_is_library(const char *path);

/* Like realpath(), but for one of libtool's wrapper scripts it gives the real program in .libs. */
char *binaries_real_path(const char *path);

double binaries_text_bytes(const GPtrArray *binaries);

#endif
