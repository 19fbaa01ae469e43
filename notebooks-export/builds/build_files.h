/*
 * What CMake, Meson, make and Cargo take to build a result. The files find one another by their own place,
 * so the folder can be moved or committed.
 */
#ifndef NOTEBOOKS_EXPORT_BUILDS_BUILD_FILES_H
#define NOTEBOOKS_EXPORT_BUILDS_BUILD_FILES_H

#include "sim/export/export.h"
#include "sim/study/study.h"

#define COMPILE_CONFIG "inlinesim-compile.cfg"
#define LINK_CONFIG "inlinesim-link.cfg"

struct build_file {
    const char *name;
    char *text;
};

struct build_plan {
    const struct export *export;
    const struct testbed *testbed;
    const struct study *study; /* may be NULL */
    const char *folder;        /* Where the files will lie in the end, as an absolute path. It is not read. */
    const char *profile;       /* its name in the folder */
    const char *digest;        /* any text that changes with the bytes of the profile or of a replay file */
};

/* Of struct build_file: the files for clang's build systems, or those for Cargo. To be freed. */
GArray *build_files_new(const struct build_plan *plan);

/* Fails, naming the cause, if a build could not use a result at this absolute path. It need not exist. */
bool build_files_check_folder(const char *path, struct error *err);

/* The lines that every build of a study starts with. To be freed. */
char *common_flags(char *const *study_flags);

/* Flags that change with the digest of the profile that they name, which sccache does not read. To be freed.
 */
char *flags_with_plan_mark(const char *flags, const char *digest);

/* The commands that build with a folder, as the user named it. */
void build_files_describe(GString *out, const struct study *study, bool rust, const char *folder);

#endif
