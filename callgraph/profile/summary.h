/* The profile summary: for each of LLVM's 16 cutoffs, the smallest count among the hottest samples. */
#ifndef CALLGRAPH_SUMMARY_H
#define CALLGRAPH_SUMMARY_H

#include "callgraph/support/base.h"

struct profile;

/* Cutoffs are in millionths of all samples. */
enum { CUTOFF_SCALE = 1000000, CUTOFF_HOT = 990000, CUTOFF_COLD = 999999, SUMMARY_MAX_ENTRIES = 64 };

struct summary_entry {
    uint32_t cutoff;
    uint64_t min_count, counts;
};

struct summary {
    uint64_t total, max_count, max_function_count, counts, functions;
    uint32_t entry_count; /* 16, unless a binary profile stores other cutoffs */
    struct summary_entry entries[SUMMARY_MAX_ENTRIES];
};

/* `contextless` first merges all top-level profiles or contexts of each function. */
struct summary summary_compute(const struct profile *profile, bool contextless);

/* The first entry at or above the cutoff, as LLVM does not interpolate; else the last. */
struct summary_entry summary_at(const struct summary *summary, uint32_t cutoff);

#endif
