/* Makes a profile: records the workload with perf or under qemu, and runs llvm-profgen on each binary. */
#ifndef CLI_RECORD_PROFILER_H
#define CLI_RECORD_PROFILER_H

#include "callgraph/profile/profile.h"
#include "cli/record/workload.h"
#include "cli/sampling/perf.h"

enum recorder { RECORDER_AUTO, RECORDER_PERF, RECORDER_QEMU };

struct profiler {
    char *profgen;
    const struct perf_event *event; /* NULL under qemu */
    uint32_t samples;               /* the most that qemu keeps */
    double library_share;           /* the share of the last recording that ran outside the project */
};

/* Picks the recorder, prints which, and checks that the programs that it needs work. */
bool profiler_start(struct profiler *profiler, const struct workspace *workspace, enum recorder wanted,
                    struct error *err);

/*
 * Runs the workload and gives its profile, or NULL on failure. It sets the flag in `used` of each binary that
 * ran. `log` gets llvm-profgen's output.
 */
struct profile *profiler_record(struct profiler *profiler, struct workload *workload, const char *log,
                                bool *used, struct error *err);

#endif
