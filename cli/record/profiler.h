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
    double library_share;           /* of the last recording: what ran outside the project's binaries */
};

/* Picks the recorder, says which, and tries the programs that it needs. */
bool profiler_start(struct profiler *profiler, const struct workspace *workspace, enum recorder wanted,
                    struct error *err);

/* Sets a flag in `used` for each of the workload's binaries that ran. `log` is llvm-profgen's. NULL on
 * failure. */
struct profile *profiler_record(struct profiler *profiler, struct workload *workload, const char *log,
                                bool *used, struct error *err);

#endif
