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

/* An immutable tree that has yet to be laid out in the plan. */
struct thawing {
    const struct tree *tree;
    const struct tree_call *call; /* that holds it; NULL for the top */
    uint32_t site;                /* at which it hangs, or NONE */
    uint32_t first_open;          /* the index of its first open call's annotation; NONE if it has none */
};
DEFINE_ARRAY(ThawingArray, struct thawing);
DEFINE_ARRAY(TreePointerArray, const struct tree *);

/* A refusal that a repeated one has overwritten, kept so that a rollback can restore it. */
struct replaced {
    uint32_t index;
    struct decision decision;
};
DEFINE_ARRAY(ReplacedArray, struct replaced);

/* A frame of the walk over open sites. */
struct walk_frame {
    uint32_t instance, step, block;
    /* The next site to visit among a call's promotions and the call itself; NONE between calls. */
    uint32_t site;
};
DEFINE_ARRAY(WalkFrameArray, struct walk_frame);

/* Memory that the plan's operations reuse. */
struct plan_work {
    uint32_t site_limit;
    SiteArray sites;
    InstanceArray instances; /* the storage for `plan->sites` and `plan->instances` */
    Uint32Array *history;    /* the site of each inlining and promotion, in order */
    ReplacedArray *replaced;
    OwnerChangeArray moves; /* contexts with a new owner, whose flows are yet to be rerouted */
    WalkFrameArray walk;
    ThawingArray thawing;
    TreeInstanceArray dissolved;
    Uint32Array closed_names;
    SpanArray ranges; /* sites that are yet to be listed */
    LevelChangeArray level_changes;
    DoubleArray *borrowed; /* for each site up to the last that has lent or borrowed */
    DoubleArray lendable;  /* for each call of the body that is lending */
    Uint32Array *dying;    /* sites in functions that have just become dead or live */

    /*
     * A policy's plan allocates `store` and `bodies` when it first copies a changed callee. A module's plan
     * uses the module's store.
     */
    struct tree_store *store;
    struct ir_body *bodies;     /* for each function; one that has changed since it was frozen has no tree */
    size_t largest_body;        /* the most bytes that freezing one function has added to the store */
    struct size_budget *budget; /* of the module; NULL for a policy's plan */
    TreePointerArray thawed;    /* In a build: the tree that each instance came from. */
};

/* counts.c: gives every context to its first owner. */
void counts_start(struct plan *plan);
/* Reroutes a site's flows after it has been inlined or promoted, or after that has been undone. */
void counts_reroute(struct plan *plan, uint32_t site);
/* Sets a site's state, and adds its weight to the removed calls or subtracts it. */
void counts_set_state(struct plan *plan, uint32_t site, enum site_state state);
/* Gives a new instance its share of the counts in the callee's top-level profile. */
void counts_borrow(struct plan *plan, uint32_t instance);
/* Gives back what counts_borrow() took. */
void counts_repay(struct plan *plan, uint32_t instance);

/* sizes.c: a site opens (+1) or closes (-1). */
void sizes_count_call(struct plan *plan, uint32_t site, int change);
void sizes_grow(struct plan *plan, uint32_t function, int64_t growth);

/* levels.c: undoes all but the first `changes` changes of level, for plan_rollback(). */
void levels_roll_back(struct plan *plan, uint32_t changes);
/* Copies the changes of level, for plan_repeat(). */
void levels_repeat(const struct plan *from, struct plan *to);

/* plan.c: sets the numbers of sites and instances. New ones are left uninitialised. */
void plan_resize(struct plan *plan, uint32_t sites, uint32_t instances);
/* Inlines the callee's body as it was written. */
uint32_t plan_inline_original(struct plan *plan, uint32_t site);

/* Attaches a new instance to the site at which the policy has inlined it. */
void plan_hang(struct plan *plan, uint32_t site, uint32_t instance);

/* freeze.c: forgets the frozen body of every function. */
void freeze_forget_all(const struct plan *plan);

/* Sets every field of a site but `copy`. It writes in place, since copying a new struct stalls the processor.
 */
static inline struct site *start_site(struct site *site, uint32_t instance)
{
    site->weight = 0;
    site->instance = instance;
    site->inlined = site->promoted = site->flows = site->decision = site->targets = NONE;
    return site;
}

#endif
