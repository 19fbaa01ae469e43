/* Records a workload with perf, on a processor that has branch records. */
#ifndef CLI_SAMPLING_PERF_H
#define CLI_SAMPLING_PERF_H

#include "callgraph/perf/script.h"

struct perf_event {
    const char *name;
    const char *rate; /* as an option of `perf record` */
};

/*
 * The first event on which perf can record a build for this target triple. NULL on failure, with what perf
 * said. Here and below, `folder` is for perf's files, and its path needs no quotes.
 */
const struct perf_event *perf_find_event(const char *target, const char *folder, struct error *err);

/* The command to start a program under. Each start writes a file of its own. To be freed. */
char *perf_prefix(const struct perf_event *event, const char *folder);

/*
 * Turns perf's data files into a trace for each binary, as perf_script_rewrite() does, and removes them.
 * `log` gets the messages of `perf script`.
 */
bool perf_write_traces(const char *folder, const GPtrArray *binaries, const char *log, bool *used,
                       struct perf_counts *counts, struct error *err);

/* Fails if hardly any sample has a caller, and warns if many have none. */
bool perf_check_callers(const struct perf_counts *counts, struct error *err);

#endif
