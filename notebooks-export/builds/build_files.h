/*
 * What CMake, Meson and make include to build a result. All three hand clang the same two configuration
 * files, in which <CFGDIR> is their own folder, so the folder can be moved or committed.
 */
#ifndef NOTEBOOKS_EXPORT_BUILDS_BUILD_FILES_H
#define NOTEBOOKS_EXPORT_BUILDS_BUILD_FILES_H

#include "sim/study/study.h"
#include "sim/testbed.h"

#define COMPILE_CONFIG "inlinesim-compile.cfg"
#define LINK_CONFIG "inlinesim-link.cfg"

enum build_file {
    BUILD_FILE_COMPILE,
    BUILD_FILE_LINK,
    BUILD_FILE_STAMP, /* Every compile includes it, so a changed plan causes a rebuild. */
    BUILD_FILE_CMAKE,
    BUILD_FILE_MESON,
    BUILD_FILE_MAKE,
    BUILD_FILES
};

extern const char *const build_file_names[BUILD_FILES];

struct build_result_files {
    const struct testbed *testbed;
    const struct study *study; /* may be NULL */
    const char *folder;        /* absolute */
    const char *compile,
        *link; /* as in clang.flags and link.flags; any file that they name is in the folder */
};

/* Fills `texts`, each to be freed. */
void build_files_print(char *texts[BUILD_FILES], const struct build_result_files *result);

/* The lines that every build of a study starts with. To be freed. */
char *common_flags(char *const *study_flags);

/* The commands that build with a folder, as the user named it. */
void build_files_describe(GString *out, const struct study *study, bool rust, const char *folder);

#endif
