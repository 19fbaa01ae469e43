/* The state of a recording. Each step leaves its work in the workspace, for a later run to go on from. */
#ifndef CLI_RECORD_RESUME_H
#define CLI_RECORD_RESUME_H

#include "cli/record/profiler.h"
#include "sim/study/study.h"

struct record_request {
    const char *build, *binary, *folder;
    const char *profile; /* NULL to record one */
    GPtrArray *runs;
    enum recorder recorder;
    unsigned samples, timeout;
    bool restart;
};

/* The steps that are finished. A profile that is given stands for the first two. */
enum record_stage { STAGE_NEW, STAGE_TRAINED, STAGE_PROFILED, STAGE_BUILT, STAGE_IMPORTED };

struct recording {
    const struct record_request *request;
    struct workspace *workspace;
    struct study *study; /* as far as it is known; its folder is the workspace's */
    struct profiler profiler;
    enum record_stage stage;
};

/* Takes up an earlier run's study and stage, as far as they hold for this request and today's sources. */
void resume_load(struct recording *recording);

bool resume_save(struct recording *recording, enum record_stage stage, struct error *err);

#endif
