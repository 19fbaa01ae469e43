/*
 * llvm-profgen's pre-inliner (CSPreInliner, LLVM 19). It works on the profile alone, and checks no legality.
 */
#ifndef INLINER_LOADER_PREINLINER_H
#define INLINER_LOADER_PREINLINER_H

#include "callgraph/elf/context_sizes.h"
#include "inliner/reason.h"
#include "inliner/rules.h"

/* A function's base profile, or a context under it that the pre-inliner has judged. */
struct mark {
    /*
     * An earlier mark, or NONE for a base profile; a function's contexts follow it in the order in which they
     * were judged.
     */
    uint32_t parent;
    uint32_t name;
    uint64_t location, count;
    int64_t size, threshold;
    int64_t total, limit; /* the function's size and its limit when this context was judged */
    enum reason reason;   /* REASON_MARKED, or why not */
};
DEFINE_ARRAY(MarkArray, struct mark);

struct preinliner_options {
    double hot_threshold, cold_threshold, inlined_multiplier;
    uint32_t limit_min, limit_max;
    bool replay;                       /* Mark what the profiled binary had inlined, and nothing else. */
    bool records;                      /* A context's size is its number of records, not its bytes. */
    const struct context_sizes *sizes; /* NULL guesses bytes from the program's IR */
};

MarkArray *preinliner_run(const struct graph *graph, const struct rules *rules,
                          const struct preinliner_options *options);

/* The options that the values of the policy's own parameters give. */
struct preinliner_options preinliner_options_of(const double *param, const struct context_sizes *sizes);

#endif
