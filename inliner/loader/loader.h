/*
 * What LLVM's two sample-profile inliners share: the order of functions, finding contexts, and the verdict.
 */
#ifndef INLINER_LOADER_LOADER_H
#define INLINER_LOADER_LOADER_H

#include "inliner/loader/context_tracker.h"
#include "inliner/plan/plan.h"

struct candidate {
    uint32_t site, node;
    uint64_t count;
};
DEFINE_ARRAY(CandidateArray, struct candidate);

struct loader {
    struct plan *plan;
    struct context_tracker *tracker;
    bool prioritized;
    uint32_t function, base; /* the one being worked on, and its profile */
    int64_t limit;           /* on its size; NO_FIGURE if there is none */

    uint32_t first_new;      /* the first instance whose context is yet to be found */
    Uint32Array *instances;  /* the function's, each after the one that holds it */
    CandidateArray *refused; /* to be merged in a nested profile */
    Uint32Array *targets;    /* what loader_targets() found */
    Uint64Array *counts;
    Uint32Array *pending;
    CallTargetArray *call_targets; /* scratch memory of annotate.c */
    GPtrArray *flows;              /* likewise */
};

static inline uint32_t loader_root(const struct loader *loader)
{
    return loader->plan->functions[loader->function].instance;
}

/* Calls `inline_function` for each function that has a profile, in the plan's order or module by module. */
void loader_run(struct plan *plan, bool prioritized, void (*inline_function)(struct loader *, void *),
                void *data);

/* The callee's context or, for an indirect call, that of its hottest target. NONE if there is none. */
uint32_t loader_context(struct loader *loader, uint32_t site);

/* Fills `targets` with an indirect call's, most often entered first, and gives the count of them all. */
uint64_t loader_targets(struct loader *loader, uint32_t site);

/* LLVM's verdict on a direct call, carried out. Gives the new instance, or NONE. */
uint32_t loader_inline(struct loader *loader, struct candidate candidate, enum reason reason);

/* Promotes an indirect call to the target of `candidate.node`, then does the same. */
uint32_t loader_promote(struct loader *loader, struct candidate candidate, uint64_t all_targets);

void loader_refuse(struct loader *loader, struct candidate candidate, enum reason reason);

/* The context of some code that the IR had inlined already, in the instance whose context is `node`. */
uint32_t loader_scope_context(struct loader *loader, uint32_t node, uint32_t function, uint32_t scope);

/* annotate.c: writes the counts on the function and its calls, once it has been inlined into. */
void loader_annotate(struct loader *loader);
/* In ThinLTO's compile step, asks for the hot callees under a call that has no body to inline yet. */
void loader_request_imports(struct loader *loader, uint32_t node);

#endif
