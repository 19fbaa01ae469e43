/* What the files of the CGSCC inliner share. */
#ifndef INLINER_CGSCC_PARTS_H
#define INLINER_CGSCC_PARTS_H

#include "inliner/cgscc/cgscc.h"

/* What the pass knows of a member of the module. */
struct member_state {
    uint64_t counted_entries; /* the entry count that the counts of its calls go with: see counts.c */
    uint32_t first_tally;     /* It has one for each variant. */
    uint32_t component;       /* its SCC */
    uint32_t node;            /* in the search for SCCs that is under way */
    uint32_t callers;         /* the last of the edges that call it; `same_callee` leads through the rest */
    bool simplified;          /* The passes between inlinings have run on it. */
    bool deleted;
};
DEFINE_ARRAY(MemberStateArray, struct member_state);

/* A callee's tally, which holds until something more is inlined into it. */
struct known_tally {
    struct body_tally tally;
    uint32_t run, changes;
    bool simplified;
};
DEFINE_ARRAY(KnownTallyArray, struct known_tally);

/* A call that waits to be tried. */
struct waiting_call {
    uint32_t site;
    uint32_t history; /* the inlining that exposed it, or NONE */
};
DEFINE_ARRAY(WaitingCallArray, struct waiting_call);

struct history {
    uint32_t callee;
    uint32_t earlier; /* the inlining that had exposed the call to it, or NONE */
};
DEFINE_ARRAY(HistoryArray, struct history);

/* A call to the function that is being inlined into. Its cost rises with each inlining there. */
struct outer_call {
    int64_t cost;
    uint32_t threshold; /* among the answers */
};
DEFINE_ARRAY(OuterCallArray, struct outer_call);

struct cgscc {
    struct ir_module *module;
    struct plan *plan;
    struct cgscc_options options;
    struct answers *answers;
    uint64_t inlined;
    uint32_t run, component_count;
    bool has_noreturn; /* The module has the body of a function that never returns. */

    MemberStateArray *states; /* beside the module's members */
    Uint32Array *same_callee; /* beside its edges */
    KnownTallyArray *tallies;
    WaitingCallArray calls;
    HistoryArray histories;
    Uint32Array *exposed;        /* the open sites that the last inlining made */
    OuterCallArray *outer_calls; /* to `outer_calls_of`, which may be NONE */
    uint32_t outer_calls_of;
    bool outer_single_block; /* Any of them has the bonus for a callee without branches. */
    int64_t added_cost;      /* by the inlinings into it since they were listed */
};

static inline struct member_state *member_state(const struct cgscc *cgscc, uint32_t function)
{
    return &cgscc->states->at[cgscc->module->places[function]];
}

/* Whether a site is open, and calls a body of the module. */
static inline bool calls_member(const struct cgscc *cgscc, uint32_t index)
{
    const struct site *site = &cgscc->plan->sites[index];
    return site->state == SITE_OPEN && site->variant && cgscc->plan->functions[site->callee].instance != NONE;
}

/* promotion.c */
void cgscc_promote(struct cgscc *cgscc);

/* always.c: gives whether it inlined anything. */
bool cgscc_inline_always(struct cgscc *cgscc);

/*
 * order.c: both append functions to `out`, callees first, with NONE after each SCC. The second takes the
 * functions of an SCC that inlining may have split.
 */
void cgscc_order(struct cgscc *cgscc, Uint32Array *out);
void cgscc_split(struct cgscc *cgscc, const uint32_t *functions, uint32_t count, Uint32Array *out);

/* advice.c */
struct decision cgscc_advise(struct cgscc *cgscc, uint32_t site);
void cgscc_record(struct cgscc *cgscc, struct decision decision);

/* counts.c: inlines a call with its share of the callee's counts, and fills `exposed`. False on overflow. */
bool cgscc_inline(struct cgscc *cgscc, uint32_t site);
/* Takes what has been inlined elsewhere out of the counts of a function's own calls. */
void cgscc_settle_counts(struct cgscc *cgscc, uint32_t function);

#endif
