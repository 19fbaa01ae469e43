/* What the files of the CGSCC inliner share. They know a function by its index in the module's `members`. */
#ifndef INLINER_CGSCC_PARTS_H
#define INLINER_CGSCC_PARTS_H

#include "inliner/cgscc/cgscc.h"
#include "inliner/cgscc/draft.h"
#include "inliner/tree/tally.h"

/* What the pass knows of a member of the module. */
struct member_state {
    uint64_t counted_entries;       /* the entry count that the counts of its calls go with: see counts.c */
    struct tally_question question; /* the last that was asked of it */
    struct body_tally tally;        /* and the result */
    uint32_t component;             /* its SCC */
    uint32_t node;                  /* in the search for SCCs that is under way */
    uint32_t callers;               /* the last of the first calls that go to it, or NONE */
    bool simplified;                /* The passes between inlinings have run on it. */
    bool deleted;
};
DEFINE_ARRAY(MemberStateArray, struct member_state);

/* A call that waits to be tried. */
struct waiting_call {
    uint32_t call;
    uint32_t history; /* the inlining that exposed it, or NONE */
};
DEFINE_ARRAY(WaitingCallArray, struct waiting_call);

/* An entry of LLVM's InlineHistory. */
struct history {
    uint32_t callee;
    uint32_t earlier; /* the inlining that had exposed the call to it, or NONE */
};
DEFINE_ARRAY(HistoryArray, struct history);

/* A call to the function that is being inlined into. Its cost rises with each inlining there. */
struct outer_call {
    int64_t cost;
    uint32_t threshold; /* among the module's dependencies */
};
DEFINE_ARRAY(OuterCallArray, struct outer_call);

struct cgscc {
    struct ir_module *module;
    struct drafts drafts;
    struct cgscc_options options;
    uint64_t inlined;
    uint32_t component_count;
    bool has_noreturn; /* The module has the body of a function that never returns. */

    MemberStateArray states; /* beside the module's members */
    /* The first calls are those that the drafts began with. For each: the one before it to the same callee,
     * or NONE. */
    Uint32Array same_callee;
    WaitingCallArray waiting;
    HistoryArray histories;
    Uint32Array listed, marked; /* scratch memory */

    OuterCallArray outer_calls; /* to `outer_calls_of`, which may be NONE */
    uint32_t outer_calls_of;
    bool outer_single_block; /* Any of them has the bonus for a callee without branches. */
    int64_t added_cost;      /* by the inlinings into it since they were listed */
};

static inline struct member *member_at(const struct cgscc *cgscc, uint32_t member)
{
    return &cgscc->module->members.at[member];
}

static inline struct member_state *member_state(const struct cgscc *cgscc, uint32_t member)
{
    return &cgscc->states.at[member];
}

static inline struct draft_call *call_at(const struct cgscc *cgscc, uint32_t call)
{
    return &cgscc->drafts.calls.at[call];
}

/* Whether a call is open, and goes to a body of the module. */
static inline bool calls_member(const struct draft_call *call)
{
    return call->state == SITE_OPEN && call->variant && call->callee_member != NONE;
}

/* --- promotion.c --- */

void cgscc_promote(struct ir_module *module);

/* --- always.c --- */

/* Gives whether it found any call to inline. */
bool cgscc_inline_always(struct cgscc *cgscc);

/* --- order.c --- */

/* Appends the module's functions to `out`, callees first, with NONE after each SCC. */
void cgscc_order(struct cgscc *cgscc, Uint32Array *out);
/* Does that for the functions of one SCC, which inlining may have split. */
void cgscc_split(struct cgscc *cgscc, const uint32_t *members, uint32_t count, Uint32Array *out);

/* --- advice.c --- */

struct advice {
    enum reason reason;
    const char *cause;       /* more than the reason says, in LLVM's words; may be NULL */
    int64_t cost, threshold; /* each may be NO_FIGURE */
};

struct advice cgscc_advise(struct cgscc *cgscc, uint32_t call);
/* Logs a decision, if the pass records. It comes before the call is inlined. */
void cgscc_record(struct cgscc *cgscc, uint32_t call, struct advice advice);

/* --- counts.c --- */

/* Inlines a call with its share of the callee's counts, and gives the calls that this exposes. */
struct span cgscc_inline(struct cgscc *cgscc, uint32_t call, enum reason reason);
/* Takes what has been inlined elsewhere out of the counts of a function's own calls. */
void cgscc_update_counts(struct cgscc *cgscc, uint32_t member);

/* --- simplify.c --- */

/* Comes once, before any inlining. */
void cgscc_find_noreturn(struct cgscc *cgscc);
/* Stands for the passes that LLVM runs on a function once its SCC's calls have been tried. */
void cgscc_simplify(struct cgscc *cgscc, uint32_t member);

#endif
