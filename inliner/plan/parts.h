/* What the files of the plan share, and policies have no use for. */
#ifndef INLINER_PLAN_PARTS_H
#define INLINER_PLAN_PARTS_H

#include "inliner/plan/plan.h"

struct level_change {
    uint32_t slot; /* in the plan's `levels` */
    uint8_t before;
};
DEFINE_ARRAY(LevelChangeArray, struct level_change);

struct owner_change {
    uint32_t context;
    struct owner owner;
};
DEFINE_ARRAY(OwnerChangeArray, struct owner_change);

/* One copy of a body beside the instance that it follows. */
struct pair {
    const struct variant *variant;
    uint32_t copy, source;
};
DEFINE_ARRAY(PairArray, struct pair);

/* A refusal as it was before it was repeated. */
struct replaced {
    uint32_t index;
    struct decision decision;
};
DEFINE_ARRAY(ReplacedArray, struct replaced);

/* A frame of the walk over open sites. */
struct walk_frame {
    uint32_t instance, step, block;
    uint32_t site; /* the next of a step's promoted calls and the call itself; NONE between steps */
};
DEFINE_ARRAY(WalkFrameArray, struct walk_frame);

/* Memory that the plan's operations reuse. */
struct plan_work {
    uint32_t site_limit;
    SiteArray sites;
    InstanceArray instances; /* behind the plan's two pointers */
    Uint32Array *history;    /* the site of each inlining and promotion, in order */
    ReplacedArray *replaced;
    OwnerChangeArray moves; /* contexts whose flows are yet to follow them */
    WalkFrameArray walk;
    PairArray pairs;
    SpanArray ranges; /* sites that are yet to be listed */
    LevelChangeArray level_changes;
    DoubleArray *borrowed; /* for each site up to the last that has lent or borrowed */
    Uint32Array *dying;    /* sites in functions that have left the program, or come back */
};

/* counts.c: gives every context to its first owner. */
void counts_start(struct plan *plan);
/* Follows a change in what hangs at a site, or in the promotions split off it. */
void counts_reroute(struct plan *plan, uint32_t site);
/* Sets a site's state, and counts its weight as removed or as back. */
void counts_set_state(struct plan *plan, uint32_t site, enum site_state state);
/* Gives a new instance its share of the callee's own counts, or returns that share. */
void counts_borrow(struct plan *plan, uint32_t instance);
void counts_repay(struct plan *plan, uint32_t instance);

/* sizes.c: a site opens (+1) or closes (-1). */
void sizes_count_call(struct plan *plan, uint32_t site, int change);
void sizes_grow(struct plan *plan, uint32_t function, int64_t growth);

/* levels.c: their parts of plan_rollback() and plan_repeat(). */
void levels_roll_back(struct plan *plan, uint32_t changes);
void levels_repeat(const struct plan *from, struct plan *to);

/* plan.c: new sites and instances are not cleared. */
void plan_resize(struct plan *plan, uint32_t sites, uint32_t instances);
/* Inlines the callee's body as it was written. */
uint32_t plan_inline_original(struct plan *plan, uint32_t site);

/* What inlining a variant at a site adds. A simplified body holds its trivial calls already. */
static inline int64_t site_growth(const struct plan *plan, const struct site *site,
                                  const struct variant *variant)
{
    if (plan->scope != PLAN_BUILD)
        return variant->growth;
    return site->trivial
               ? 0
               : ((int64_t)plan_facts(plan, site->callee)->simplified_size * variant->share / 100) - 2;
}

#endif
