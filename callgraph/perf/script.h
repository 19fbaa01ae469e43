/*
 * Rewrites what `perf script` prints into a trace for each binary, since llvm-profgen misreads the original.
 * perf 6.1 prints call chains as offsets into files, processes have a binary at different addresses, and a
 * stack may have been taken some time after its branches.
 */
#ifndef CALLGRAPH_PERF_SCRIPT_H
#define CALLGRAPH_PERF_SCRIPT_H

#include "callgraph/support/error.h"

/* Without --no-inline, newer releases repeat a frame for each function that is inlined at its address. */
#define PERF_SCRIPT_OPTIONS "--show-mmap-events --show-task-events --no-inline -F pid,ip,dso,brstack"

struct perf_counts {
    /* `in_libraries` counts the samples whose last branch leads to none of the binaries. */
    uint64_t all, in_libraries;
    uint64_t samples; /* with a branch into one of the binaries */
    /* The samples that end in a function of a binary other than main, and so should have a caller. */
    uint64_t called;
    uint64_t no_caller;   /* of `called`, those with no caller in their stack */
    uint64_t stack_apart; /* of `called`, those whose stack was dropped for not matching their branches */
};

/*
 * Reads the script line by line. `binaries` is of struct elf_file, the program first; `used` gets a flag for
 * each that was loaded. Only those with samples get a trace in `folder`.
 */
bool perf_script_rewrite(const char *path, const GPtrArray *binaries, const char *folder, bool *used,
                         struct perf_counts *counts, struct error *err);

/* To be freed. */
char *perf_trace_path(const char *folder, uint32_t binary);

#endif
