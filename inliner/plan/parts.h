/* What the files of the plan share, and policies have no use for. */
#ifndef INLINER_PLAN_PARTS_H
#define INLINER_PLAN_PARTS_H

#include "inliner/plan/plan.h"

/* plan_counts.c: gives every context to its first owner. */
void counts_start(struct plan *plan);
/* Follows a change in what hangs at a site, or in the promotions split off it. */
void counts_reroute(struct plan *plan, uint32_t site);
/* Sets a site's state, and counts its weight as removed or as back. */
void counts_set_state(struct plan *plan, uint32_t site, enum site_state state);
/* Gives a new instance its share of the callee's own counts, or returns that share. */
void counts_borrow(struct plan *plan, uint32_t instance);
void counts_repay(struct plan *plan, uint32_t instance);

/* plan_sizes.c: a site opens (+1) or closes (-1). */
void sizes_count_call(struct plan *plan, uint32_t site, int change);
void sizes_grow(struct plan *plan, uint32_t function, int64_t growth);

struct move {
    uint32_t context;
    struct owner owner;
};

/* A frame of the walk over open sites. */
struct walk_frame {
    uint32_t instance, step, block;
    uint32_t site; /* the next of a step's promoted calls and the call itself; NONE between steps */
};

/* One copy of a body beside the instance that it follows. */
struct pair {
    const struct variant *variant;
    uint32_t copy, source;
};

#endif
