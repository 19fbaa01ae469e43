/* The profile summary: for each of LLVM's 16 cutoffs, the smallest count among the hottest samples. */
#ifndef CALLGRAPH_PROFILE_SUMMARY_H
#define CALLGRAPH_PROFILE_SUMMARY_H

#include "callgraph/support/base.h"

/* Cutoffs are in millionths of all samples. */
enum { CUTOFF_SCALE = 1000000, CUTOFF_HOT = 990000, CUTOFF_COLD = 999999, SUMMARY_MAX_ENTRIES = 64 };

struct summary_entry {
    uint32_t cutoff;
    uint64_t min_count, counts; /* the smallest of the records that reach the cutoff, and how many they are */
};

struct summary {
    uint64_t total, max_count;   /* the sum of all records, and the largest */
    uint64_t max_function_count; /* the most head samples of a function */
    uint64_t counts, functions;  /* how many records and top-level profiles there are */
    uint32_t entry_count;        /* 16, unless a binary profile stores other cutoffs */
    struct summary_entry entries[SUMMARY_MAX_ENTRIES];
};

/* The first entry at or above the cutoff, as LLVM does not interpolate; else the last. */
static inline struct summary_entry summary_at(const struct summary *summary, uint32_t cutoff)
{
    struct summary_entry entry = {.cutoff = cutoff};
    for (uint32_t i = 0; i < summary->entry_count; i++) {
        entry = summary->entries[i];
        if (entry.cutoff >= cutoff)
            break;
    }
    return entry;
}

#endif
