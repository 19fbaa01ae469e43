/* What LLVM's two sample-profile inliners share: the order of functions, finding contexts, and the verdict.
 */
#ifndef INLINER_LOADER_H
#define INLINER_LOADER_H

#include "inliner/loader/context_tracker.h"
#include "inliner/plan/plan.h"

struct loader {
    struct plan *plan;
    struct overlay *overlay;
    bool prioritized;
    uint32_t function, base; /* the one being worked on, and its profile */
    int64_t limit;           /* on its size; NO_FIGURE if there is none */

    uint32_t first_instance; /* made for this function */
    GArray *nodes;           /* the context of each instance from there on */
    GArray *refused;         /* of struct candidate, to be merged in a nested profile */
    GArray *targets;         /* what loader_targets() found */
};

struct candidate {
    uint32_t site, node;
    uint64_t count;
};

/* Calls `inline_function` for each function that has a profile, module by module. */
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

#endif
