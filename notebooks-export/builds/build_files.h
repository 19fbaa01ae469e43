/*
 * The files that CMake, Meson, make and Cargo need to build a result. They find one another relative to their
 * own location, so the folder can be moved or committed.
 */
#ifndef NOTEBOOKS_EXPORT_BUILDS_BUILD_FILES_H
#define NOTEBOOKS_EXPORT_BUILDS_BUILD_FILES_H

#include "notebooks-export/builds/clang_files.h"

struct build_file {
    const char *name;
    char *text;
};
DEFINE_ARRAY(BuildFileArray, struct build_file);

/* The files for clang's build systems, or those for Cargo. To be freed. */
BuildFileArray *build_files_new(const struct build_plan *plan);

/* Fails, naming the cause, if a build could not use a result at this absolute path. It need not exist. */
bool build_files_check_folder(const char *path, struct error *err);

/* The commands that build with a folder, as the user named it. */
void build_files_describe(GString *out, const struct study *study, bool rust, const char *folder);

#endif
