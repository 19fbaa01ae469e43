/* The ways to record a profile, each as a table of callbacks. */
#ifndef CLI_RECORD_RECORDER_H
#define CLI_RECORD_RECORDER_H

#include "callgraph/profile/profile.h"
#include "cli/record/workload.h"
#include "cli/sampling/perf.h"

struct profiler {
    /* As the user chose them. */
    const char *wanted; /* the name of a recorder; NULL for the first that works */
    uint32_t samples;   /* the most that qemu keeps */
    uint32_t megabytes; /* the most that the native recorder's tree takes */

    const struct recorder *recorder;
    char *log; /* for llvm-profgen's output */

    /* Each recorder sets those that it needs. */
    char *profgen, *instrumenter;
    const struct perf_event *event;

    double library_share; /* the share of the last recording that ran outside the project; NAN if unknown */
};

struct recorder {
    /* Checks that the programs that it needs work, and if so says that it will record. */
    bool (*start)(struct profiler *profiler, const struct workspace *workspace, struct error *err);

    /* Optional. Fails, with the cause, for a training build that it cannot record. */
    bool (*check_build)(const struct elf_file *program, bool bypassed, struct error *err);

    /* Runs the workload, and adds profiles that sum to its own. It sets the flag in `used` of each binary
     * that ran. */
    bool (*record)(GPtrArray *parts, struct profiler *profiler, struct workload *workload, bool *used,
                   struct error *err);
};

extern const struct recorder recorder_perf, recorder_native, recorder_qemu;

#endif
