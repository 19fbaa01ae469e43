/* The files that `export` and `tune` hand to a build. docs/export.md lists them. */
#ifndef FOLDER_EXPORT_FILES_H
#define FOLDER_EXPORT_FILES_H

#include "folder/out_folder.h"
#include "sim/export/export.h"
#include "sim/study/study.h"

/* Fails if no real build can have the setting. */
bool export_allows(const struct setting *setting, struct error *err);

/* out_folder_open() for a result, which also refuses a path that builds cannot use. */
struct out_folder *export_open_folder(const char *typed, const GPtrArray *inputs, struct error *err);

/* Fails if any result in the folder could replace an input. `tune` calls this before it knows its result. */
bool export_check(const char *folder, const struct profile *input, bool flags_only, const GPtrArray *inputs,
                  struct error *err);

struct export_request {
    const struct runner *runner;
    const struct study *study; /* may be NULL */
    const char *folder;        /* absolute */
    const char *named;         /* the folder's path as clang.flags should spell it */
    const GPtrArray *inputs;   /* as guarded.h keeps them */
    bool replay;               /* whether to add the replay file of --replay */
};

/*
 * Adds an export's files to a set from out_files_new(). origin.json also lists the files that the set already
 * has.
 */
bool export_add_files(GTree *files, const struct export *export, const struct export_request *request,
                      struct error *err);

struct export_options {
    bool force_profile, replay;
};

/* Exports a run, and adds its files for `folder` to the set. NULL on failure. */
struct export *export_run(GTree *files, const struct out_folder *folder, const struct runner *runner,
                          const struct study *study, struct export_options options, struct error *err);

#endif
