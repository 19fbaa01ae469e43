/* Looks ahead from a site without changing the plan: the chains of calls that inlining would expose. */
#ifndef INLINER_POLICIES_CHAINS_H
#define INLINER_POLICIES_CHAINS_H

#include "inliner/plan/plan.h"

/* The last call of a chain. */
struct link {
    uint32_t parent;               /* the previous link in the chain; NONE for the site itself */
    uint32_t call;                 /* its index among the calls of the parent's callee */
    uint32_t callee;               /* NONE if the module does not know it */
    uint32_t depth;                /* calls in the chain */
    const struct variant *variant; /* NULL if there is no body to inline */
    bool indirect;
    double count;   /* calls made along this chain, in samples */
    double fresh;   /* the part of `count` that no inlining has removed yet */
    int64_t growth; /* of the whole chain, promotions included */
};
DEFINE_ARRAY(LinkArray, struct link);

DEFINE_ARRAY(HopArray, struct hop);

DEFINE_ARRAY(PendingArray, struct pending);

struct chains {
    LinkArray *links; /* a parent comes before its children */
    Uint32Array *members;
    SpanArray *spans;
    HopArray *hops;
    PendingArray *pending;
};

struct chains *chains_new(void);
void chains_free(struct chains *chains);

/*
 * Fills `links` with the chains of up to `max_depth` calls from an open site. An indirect call starts
 * one for each of its 32 heaviest targets. Past the site itself, it leaves out chains that can lead to no
 * call of `min_count`, and goes through no call that can never be inlined.
 */
void chains_explore(struct chains *chains, const struct plan *plan, uint32_t site, uint32_t max_depth,
                    double min_count);

/*
 * Inlines a chain top-down with the callees' original bodies, and records a decision for each call: the
 * last has `reason`. If a call is not legal, it changes nothing, says why, and gives false.
 * It checks no limit: take a checkpoint first, and roll back if one is broken.
 */
bool chains_inline(const struct chains *chains, struct plan *plan, uint32_t site, uint32_t link,
                   enum reason *reason);

#endif
