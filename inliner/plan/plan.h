/*
 * The plan: what has been inlined into each function, and what follows from that. A policy changes it
 * through a few operations, and the plan keeps the sizes and counts right whatever their order.
 *
 * Each function is the root of a tree of instances, which are copies of function bodies. An instance has
 * one site for each call of its function. Inlining at a site hangs a new instance there.
 *
 * Each context of the profile is owned by one instance: follow its frames from the outermost, going down
 * while the call is inlined, and starting again at the callee's root where it is not. A site's weight is
 * the sum of the calls that the contexts of its instance make there.
 */
#ifndef INLINER_PLAN_H
#define INLINER_PLAN_H

#include "inliner/reason.h"
#include "inliner/rules.h"

enum site_state { SITE_FOLDED, SITE_OPEN, SITE_INLINED };

struct site {
    double weight;                 /* calls made here, in samples */
    double borrowed;               /* the part of that which has no flow: see plan_counts.c */
    const struct variant *variant; /* NULL if there is no body to inline */
    uint32_t instance, call;
    uint32_t callee;   /* NONE for an indirect call */
    uint32_t inlined;  /* the instance that hangs here */
    uint32_t promoted; /* the next of the direct calls that were split off an indirect one */
    uint32_t flows;    /* the first of those that pass here */
    uint32_t decision; /* the latest */
    uint8_t state;     /* an enum site_state */
    uint8_t factor;    /* its share of a duplicated probe, in percent */
    bool invoke : 1, dead_end : 1, is_promotion : 1;
    bool folded : 1, rare : 1; /* as its call has them */
};

/* Instance f is the root of function f. */
struct instance {
    uint32_t root, function;
    uint32_t site; /* where it hangs; NONE for a root */
    uint32_t first_site;
    uint32_t depth;
    bool copied; /* It came with a callee that had it inlined already. */
};

struct plan_function {
    int64_t size;
    uint64_t stack_bytes;
    double entries;      /* calls that still enter the out-of-line body, in samples */
    uint32_t uses;       /* in its module's IR, dead functions included, as LLVM counts them */
    uint32_t callers;    /* open sites in live functions, from any module */
    uint32_t self_calls; /* open sites in it that call it */
    uint32_t changes;    /* inlinings and promotions in it */
    bool live;
};

#define NO_FIGURE INT64_MIN

struct decision {
    uint32_t site, callee;
    uint64_t count;
    int64_t cost, threshold; /* each may be NO_FIGURE */
    int64_t size, limit;     /* of the function at that moment; the limit may be NO_FIGURE */
    enum reason reason;
    bool inlined;
};

struct owner {
    uint32_t instance, scope;
};

struct flow_link {
    uint32_t site, next, previous;
};

struct plan {
    const struct graph *graph;
    struct rules rules;

    /* Inlining and promoting may move these two arrays. */
    struct site *sites;
    struct instance *instances;
    uint32_t site_count, instance_count;
    struct plan_function *functions;
    struct owner *owners;    /* for each context */
    struct flow_link *links; /* for each flow */
    GArray *decisions;       /* of struct decision, in order */

    int64_t size, initial_size;  /* IR instructions in live functions */
    double calls, calls_removed; /* in samples: before any inlining, and at the inlined sites */
    double calls_outside;        /* those of `calls` that functions without facts make */
    bool overflowed;             /* It reached PLAN_SITE_LIMIT, and is no result. */

    struct overlay *overlay; /* the loader's, kept from run to run */
    GArray *site_store, *instance_store, *history, *moves, *walk, *pairs, *ranges, *dying;
};

enum { PLAN_SITE_LIMIT = 1 << 24 };

/* A plan in which nothing is inlined. plan_reset() makes another like it, far faster. */
struct plan *plan_new(const struct graph *graph);
struct plan *plan_clone(const struct plan *blank);
void plan_reset(struct plan *plan, const struct plan *blank);
void plan_free(struct plan *plan);

static inline uint32_t plan_root(const struct plan *plan, uint32_t site)
{
    return plan->instances[plan->sites[site].instance].root;
}

static inline const struct function *plan_facts(const struct plan *plan, uint32_t function)
{
    return &plan->graph->program->functions[function];
}

static inline const struct call *plan_call(const struct plan *plan, uint32_t site)
{
    return &plan_facts(plan, plan->instances[plan->sites[site].instance].function)
                ->calls[plan->sites[site].call];
}

/* --- Listing candidates --- */

struct open_site {
    uint32_t site;
    bool starts_block; /* Whether a basic block begins between it and the one before. */
};

/*
 * Appends the calls that are left under an instance, or that a site has become, in instruction order.
 * Both give whether a block begins after the last.
 */
bool plan_open_sites(struct plan *plan, uint32_t instance, GArray *out);
bool plan_expand_site(struct plan *plan, uint32_t site, GArray *out);

/* Appends the same sites as uint32_t, in the order of the calls. It is faster, and knows no blocks. */
void plan_list_sites(struct plan *plan, uint32_t instance, GArray *out);

/* Whether the sample loader would work on this function, so that a real build can follow a plan for it. */
bool plan_can_change(const struct plan *plan, uint32_t function);

/* --- Evaluating --- */

enum body {
    BODY_ORIGINAL, /* the callee as it was written */
    BODY_CURRENT,  /* with all that has been inlined into it so far, as LLVM takes it */
};

struct price {
    enum verdict verdict;
    enum reason reason; /* for VERDICT_NEVER */
    int64_t cost;       /* with the bonus, if `last_call` */
    int64_t growth;
    bool last_call;
};

struct price plan_price(struct plan *plan, uint32_t site, enum body body);

/* Whether an indirect call may be made direct for a target. If not, says why. */
bool plan_can_promote(const struct plan *plan, uint32_t site, uint32_t target, enum reason *reason);

/* Instructions that promoting a call adds. */
static inline int64_t promotion_growth(const struct call *call, bool invoke)
{
    return (invoke ? 4 : 5) + call->result_used;
}

bool plan_over_budget(const struct plan *plan);

/* --- Changing --- */

/* Inlines an open site that has a variant, and gives the new instance; NONE once the plan has overflowed. */
uint32_t plan_inline(struct plan *plan, uint32_t site, enum body body);

/* Splits a direct call off an indirect one, and gives its site. */
uint32_t plan_promote(struct plan *plan, uint32_t site, uint32_t target);

/* A decision for a site, with its callee, weight and function size filled in, and no figures. */
struct decision plan_decision(const struct plan *plan, uint32_t site, enum reason reason);
void plan_record(struct plan *plan, struct decision decision);

/* Inlines and records the decision; but past max-bloat, takes it back and records that. Gives the instance,
 * or NONE. */
uint32_t plan_take(struct plan *plan, struct decision decision, enum body body);

struct checkpoint {
    uint32_t history, decisions;
};

/* Rolling back undoes all since the checkpoint, and costs as much as doing it did. */
struct checkpoint plan_checkpoint(const struct plan *plan);
void plan_rollback(struct plan *plan, struct checkpoint checkpoint);

#endif
