/* What the files of the CGSCC inliner share. They know a function by its index in the module's `members`. */
#ifndef INLINER_CGSCC_PARTS_H
#define INLINER_CGSCC_PARTS_H

#include "inliner/cgscc/cgscc.h"
#include "inliner/cgscc/draft.h"
#include "inliner/tree/tally.h"

/* A call that waits to be tried. */
struct waiting_call {
    uint32_t call;    /* in the draft; between two visits, among the function's open calls */
    uint32_t history; /* the inlining that exposed it, or NONE */
};
DEFINE_ARRAY(WaitingCallArray, struct waiting_call);

/* An entry of LLVM's InlineHistory. */
struct history {
    uint32_t callee;
    uint32_t earlier; /* the inlining that had exposed the call to it, or NONE */
};
DEFINE_ARRAY(HistoryArray, struct history);

/* What one visit leaves for the next, in a function that shares its SCC. The arrays are interned. */
struct progress {
    const struct waiting_call *waiting;
    const struct history *histories;
    /* For each call that the function began the pass with: its number now, or NONE. NULL if none has changed.
     */
    const uint32_t *first_calls;
    uint32_t waiting_count, history_count;
};

/* What the pass knows of a member of the module. */
struct member_state {
    uint64_t code_key, counts_key;   /* see trace.h */
    uint64_t counted_entries;        /* the entry count that the counts of its calls go with: see counts.c */
    const struct progress *progress; /* interned; NULL if there is none */
    struct trace **likely;           /* holds the trace that its next visit had last time, or NULL */
    uint32_t component;              /* its SCC; NONE until that is visited */
    uint32_t node;                   /* in the search for SCCs that is under way */
    uint32_t callers;                /* the last of the pass's `first_calls` that go to it, or NONE */
    uint32_t first_call_count;       /* the open calls that it began the pass with */
    bool simplified;                 /* The passes between inlinings have run on it. */
    bool waits;                      /* Its progress has calls that wait. */
    bool deleted;
};
DEFINE_ARRAY(MemberStateArray, struct member_state);

/* A call that the module had when the pass began. */
struct first_call {
    uint32_t caller, open;
    uint32_t same_callee; /* the one before it to the same member, or NONE */
};
DEFINE_ARRAY(FirstCallArray, struct first_call);

/* A call to the function that is being inlined into. Its cost rises with each inlining there. */
struct outer_call {
    int64_t cost;
    uint32_t threshold; /* among the module's dependencies */
};
DEFINE_ARRAY(OuterCallArray, struct outer_call);

struct cgscc {
    struct ir_module *module;
    struct drafts drafts;
    struct tracer *tracer;
    uint32_t *fruitless_passes; /* for each SCC: the passes since most of its traces were valid */
    struct cgscc_options options;
    struct cgscc_totals totals;

    MemberStateArray states; /* beside the module's members */
    FirstCallArray first_calls;
    WaitingCallArray waiting;
    HistoryArray histories;
    SpanArray opened;           /* the calls that each draft began with */
    Uint32Array listed, marked; /* scratch memory */

    struct tally_question question; /* the last that was asked */
    struct body_tally tally;        /* and the result */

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

/* Each `const struct first_call *` to a member. */
#define FOR_EACH_FIRST_CALL(first, cgscc, member)                                                            \
    for (const struct first_call *(first) = first_call_at(cgscc, member_state(cgscc, member)->callers);      \
         (first); (first) = first_call_at(cgscc, (first)->same_callee))

static inline const struct first_call *first_call_at(const struct cgscc *cgscc, uint32_t index)
{
    return index == NONE ? NULL : &cgscc->first_calls.at[index];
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

/* --- visit.c --- */

/* A stretch of the pass's work on one function. It tries the calls that its last visit left waiting. */
struct visit {
    uint32_t member;
    bool all_calls;  /* It tries all the function's calls instead. */
    bool simplifies; /* It ends with cgscc_simplify(). */
    /* Other functions are in its SCC, so the calls that it exposes wait for the next round. */
    bool in_cycle;
};

/* Each gives whether it inlined a call within the SCC. */
bool cgscc_visit(struct cgscc *cgscc, struct visit visit);
/* Does the work of cgscc_visit() when no trace can stand for it. */
bool cgscc_make_visit(struct cgscc *cgscc, struct visit visit);
/* Stands for all the rounds of visits that are left in a cycle, but makes no trees between them. */
bool cgscc_visit_to_the_end(struct cgscc *cgscc, const Uint32Array *members, bool all_calls);

/* --- advice.c --- */

struct advice {
    enum reason reason;
    const char *cause;       /* more than the reason says, in LLVM's words; may be NULL */
    int64_t cost, threshold; /* each may be NO_FIGURE */
};

struct advice cgscc_advise(struct cgscc *cgscc, uint32_t call);
/* As cgscc_advise(), as if no call were ever vetoed or deferred. */
struct advice cgscc_weigh(struct cgscc *cgscc, uint32_t call);
/* Logs a decision, if the pass records. It comes before the call is inlined. */
void cgscc_record(struct cgscc *cgscc, uint32_t call, struct advice advice);

/* --- counts.c --- */

/*
 * Inlines a call with its share of the callee's counts, and gives the calls that this exposes. The caller's
 * counts must be up to date.
 */
struct span cgscc_inline(struct cgscc *cgscc, uint32_t call, enum reason reason);
/* Takes what has been inlined elsewhere out of the counts of a function's own calls. */
void cgscc_update_counts(struct cgscc *cgscc, uint32_t member);
/* Adds `change` to the uses of each function that a body calls. */
void cgscc_count_calls(struct cgscc *cgscc, const struct listing *listing, int change);

/* --- simplify.c: neither takes a function that has a draft --- */

void cgscc_mark_dead_ends(struct cgscc *cgscc, uint32_t member);
/*
 * Stands for the passes that LLVM runs on a function once its SCC's calls have been tried. Gives what became
 * of its open calls, or NULL if each has kept its number.
 */
const struct rewritten *cgscc_simplify(struct cgscc *cgscc, uint32_t member);

#endif
