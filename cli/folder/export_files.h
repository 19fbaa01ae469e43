/* The files that `export` and `tune` hand to a build. docs/export.md lists them. */
#ifndef CLI_FOLDER_EXPORT_FILES_H
#define CLI_FOLDER_EXPORT_FILES_H

#include "cli/folder/out_folder.h"
#include "sim/export/export.h"
#include "sim/study/study.h"

/* out_folder_open() for a result, which also refuses a path that builds cannot use. */
struct out_folder *export_open_folder(const char *typed, struct error *err);

/* Fails if a result in the folder could replace an input. For `tune` to ask before it knows its result. */
bool export_check(const char *folder, const struct profile *input, bool flags_only, struct error *err);

struct export_request {
    const struct runner *runner;
    const struct study *study; /* may be NULL */
    const char *folder;        /* absolute */
    const char *named;         /* the same folder as clang.flags names it */
    bool replay;               /* whether to add a replay file that forces */
};

/* Adds them to a set from out_files_new(). Their list in origin.json takes in what the set holds already. */
bool export_add_files(GTree *files, const struct export *export, const struct export_request *request,
                      struct error *err);

#endif
