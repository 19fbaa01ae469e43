/*
 * llvm-profgen's pre-inliner (CSPreInliner, LLVM 19). It works on the profile alone, and checks no legality.
 */
#ifndef INLINER_LOADER_PREINLINER_H
#define INLINER_LOADER_PREINLINER_H

#include "callgraph/elf/context_sizes.h"
#include "inliner/reason.h"
#include "inliner/rules.h"

/* A function's own profile, or a context under it that the pre-inliner looked at. */
struct mark {
    uint32_t parent; /* an earlier mark; NONE for a function, whose contexts follow it in the order taken */
    uint32_t name;
    uint64_t location, count;
    int64_t size, threshold;
    int64_t total, limit; /* of the function, at that moment */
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

/* Of struct mark. */
MarkArray *preinliner_run(const struct graph *graph, const struct rules *rules,
                          const struct preinliner_options *options);

/* The options that the values of the policy's own parameters give. */
struct preinliner_options preinliner_options_of(const double *param, const struct context_sizes *sizes);

#endif
