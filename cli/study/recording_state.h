/* What `record` was asked for, and how far it has come. */
#ifndef CLI_STUDY_RECORDING_STATE_H
#define CLI_STUDY_RECORDING_STATE_H

#include "cli/notes/notes.h"
#include "cli/record/profiler.h"
#include "folder/out_folder.h"
#include "sim/study/study.h"

struct record_request {
    const char *build, *binary, *folder;
    const char *profile; /* NULL to record one */
    struct workload_commands runs;
    const char *recorder; /* NULL for the first that works */
    unsigned samples, megabytes, timeout;
    bool restart;
};

struct recording {
    const struct record_request *request;
    struct out_folder *out;
    struct workspace *workspace;
    struct profiler profiler;
    struct study *study; /* as far as it is known; its folder is the workspace's */

    /* Of the last build. */
    GPtrArray *binaries;
    struct notes notes;
    GStrv llvm_options; /* the user's, for the whole build */
};

#define TRAINING_LOG "training-build.log"
#define DEFAULT_LOG "default-build.log"
#define WORKLOAD_LOG "workload.log"
#define PROFGEN_LOG "profgen.log"

/* To be freed. */
static inline char *recording_log(const struct recording *recording, const char *name)
{
    return g_build_filename(recording->out->typed, own_logs_name(FOLDER_STUDY), name, NULL);
}

#endif
