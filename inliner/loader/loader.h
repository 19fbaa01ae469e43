/*
 * The code that LLVM's two sample-profile inliners share: the order of functions, the look-up of contexts,
 * and the decision on one call.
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
    struct loader_traces *traces; /* NULL if the run keeps none: see traces.h */
    bool prioritized;
    uint32_t function, base; /* the function being worked on, and the node of its base profile */
    int64_t limit;           /* on loader_size(); NO_FIGURE if there is none */
    double probes;           /* the function's pseudo probes, if they count towards its size */

    uint32_t first_new;     /* the first instance whose context is yet to be found */
    Uint32Array *instances; /* the function's, each after the one that holds it */
    /* Calls whose contexts are merged into their callees' base profiles, if the profile is nested. */
    CandidateArray *refused;
    Uint32Array *targets; /* what loader_targets() found */
    Uint64Array *counts;
    Uint32Array *pending;
    CallTargetArray *call_targets; /* scratch memory of annotate.c */
    GPtrArray *flows;              /* scratch memory of annotate.c */
};

static inline uint32_t loader_root(const struct loader *loader)
{
    return loader->plan->functions[loader->function].instance;
}

/* The function's size as Function::getInstructionCount gives it. */
static inline int64_t loader_size(const struct loader *loader)
{
    return loader->plan->functions[loader->function].size + llround(loader->probes);
}

/* Calls `inline_function` for each function that has a profile, in the plan's order or module by module. */
void loader_run(struct plan *plan, bool prioritized, void (*inline_function)(struct loader *, void *),
                void *data);

/* The callee's context or, for an indirect call, that of its hottest target. NONE if there is none. */
uint32_t loader_context(struct loader *loader, uint32_t site);

/*
 * Fills `loader->targets` with an indirect call's targets, by descending entry count, and returns the call's
 * total count.
 */
uint64_t loader_targets(struct loader *loader, uint32_t site);

/* What inlining a call would cost, with its callee as it stands. */
struct price loader_price(struct loader *loader, uint32_t site);

/* Decides on a direct call as LLVM does, and inlines it if it passes. Returns the new instance, or NONE. */
uint32_t loader_inline(struct loader *loader, struct candidate candidate, enum reason reason);

/*
 * Promotes an indirect call to the target of `candidate.node`, then calls loader_inline() on the direct call.
 */
uint32_t loader_promote(struct loader *loader, struct candidate candidate, uint64_t all_targets);

void loader_refuse(struct loader *loader, struct candidate candidate, enum reason reason);

/*
 * Returns the context of a scope, which is code that was already inlined in the imported IR. `node` is the
 * context of the instance that holds the scope.
 */
uint32_t loader_scope_context(struct loader *loader, uint32_t node, uint32_t function, uint32_t scope);

/* annotate.c: writes the counts on the function and its calls, once it has been inlined into. */
void loader_annotate(struct loader *loader);
/*
 * In ThinLTO's compile step, requests the import of the hot callees under a call whose callee is in another
 * module.
 */
void loader_request_imports(struct loader *loader, uint32_t node);

#endif
