/*
 * The CGSCC inliner's work on one function (the inner loop of InlinerPass, LLVM 19). It tries calls in order,
 * and queues those that inlining exposes. A recursion ends as in LLVM: a call is barred if its callee is
 * among those whose inlining exposed it, and each step round another cycle doubles the cost.
 */
#include "inliner/cgscc/trace.h"

/* A cost fits 32 bits, and this keeps its doubles within 64. */
enum { MOST_DOUBLINGS = 30 };

static bool in_history(const struct cgscc *cgscc, uint32_t history, uint32_t callee)
{
    for (; history != NONE; history = cgscc->histories.at[history].earlier)
        if (cgscc->histories.at[history].callee == callee)
            return true;
    return false;
}

static uint32_t component_of_callee(const struct cgscc *cgscc, const struct draft_call *call)
{
    trace_read(cgscc, call->callee, READ_CODE);
    return member_state(cgscc, call->callee_member)->component;
}

static void queue_exposed(struct cgscc *cgscc, struct waiting_call waiting, struct span exposed)
{
    const struct draft_call *inlined = call_at(cgscc, waiting.call);
    uint32_t cycle = component_of_callee(cgscc, inlined);
    bool other_cycle = cycle != member_state(cgscc, inlined->caller)->component;
    array_push(&cgscc->histories, (struct history){inlined->callee, waiting.history});
    for (uint32_t index = span_end(exposed); index-- > exposed.first;) {
        const struct draft_call *call = call_at(cgscc, index);
        if (!calls_member(call))
            continue;
        if (other_cycle && component_of_callee(cgscc, call) == cycle)
            draft_edit(&cgscc->drafts, index)->doublings =
                (uint8_t)MIN(inlined->doublings + 1, MOST_DOUBLINGS);
        array_push(&cgscc->waiting, (struct waiting_call){index, cgscc->histories.len - 1});
    }
}

/* A body goes with its last use, and so do the uses that it makes. */
static void delete_if_unused(struct cgscc *cgscc, uint32_t member)
{
    if (!linkage_discardable(member_at(cgscc, member)->linkage) || !trace_has_uses(cgscc, member, 0))
        return;
    member_state(cgscc, member)->deleted = true;
    cgscc_count_calls(cgscc, draft_listing(&cgscc->drafts, member), -1);
}

/* Gives whether it inlined a function of the caller's SCC. */
static bool try_call(struct cgscc *cgscc, struct waiting_call waiting)
{
    const struct draft_call *call = call_at(cgscc, waiting.call);
    uint32_t callee = call->callee_member;
    if (member_state(cgscc, call->caller)->deleted)
        return false;
    cgscc_update_counts(cgscc, call->caller);
    bool in_cycle = component_of_callee(cgscc, call) == member_state(cgscc, call->caller)->component;
    if (!call->barred && in_history(cgscc, waiting.history, call->callee))
        draft_edit(&cgscc->drafts, waiting.call)->barred = true;
    struct advice advice = cgscc_advise(cgscc, waiting.call);
    cgscc_record(cgscc, waiting.call, advice);
    if (!reason_inlines(advice.reason))
        return false;
    queue_exposed(cgscc, waiting, cgscc_inline(cgscc, waiting.call, advice.reason));
    delete_if_unused(cgscc, callee);
    return in_cycle;
}

static struct progress progress_of(const struct cgscc *cgscc, uint32_t member)
{
    const struct progress *progress = member_state(cgscc, member)->progress;
    return progress ? *progress : (struct progress){0};
}

static uint32_t shifted(uint32_t index, uint32_t by)
{
    return index == NONE ? NONE : index + by;
}

/* Opens a member's draft, and adds its calls to those that wait. */
static void queue_calls(struct cgscc *cgscc, uint32_t member, bool all_calls)
{
    const struct span calls = draft_open(&cgscc->drafts, member);
    const struct progress progress = all_calls ? (struct progress){0} : progress_of(cgscc, member);
    uint32_t first_history = cgscc->histories.len;
    array_push(&cgscc->opened, calls);
    for (uint32_t call = calls.first; all_calls && call < span_end(calls); call++)
        if (trace_read(cgscc, call_at(cgscc, call)->callee, READ_PRESENCE) &&
            calls_member(call_at(cgscc, call)))
            array_push(&cgscc->waiting, (struct waiting_call){call, NONE});
    for (uint32_t i = 0; i < progress.waiting_count; i++)
        array_push(&cgscc->waiting,
                   (struct waiting_call){calls.first + progress.waiting[i].call,
                                         shifted(progress.waiting[i].history, first_history)});
    for (uint32_t i = 0; i < progress.history_count; i++)
        array_push(&cgscc->histories,
                   (struct history){progress.histories[i].callee,
                                    shifted(progress.histories[i].earlier, first_history)});
}

/* `numbers` has the new number of each call that was open, or NONE. The first `tried` calls wait no more. */
static void save_progress(struct cgscc *cgscc, uint32_t member, const uint32_t *numbers, uint32_t tried)
{
    struct tree_store *store = cgscc->module->store;
    struct member_state *state = member_state(cgscc, member);
    const uint32_t *before = progress_of(cgscc, member).first_calls;
    uint32_t *firsts = array_resize(&cgscc->listed, state->first_call_count)->at;
    for (uint32_t i = 0; i < state->first_call_count; i++) {
        uint32_t open = before ? before[i] : i;
        firsts[i] = open == NONE ? NONE : numbers[open];
    }
    struct progress progress = {.first_calls =
                                    store_intern(store, firsts, cgscc->listed.len * sizeof *firsts),
                                .waiting_count = cgscc->waiting.len - tried};
    if (progress.waiting_count) {
        struct waiting_call *waiting = &cgscc->waiting.at[tried];
        for (uint32_t i = 0; i < progress.waiting_count; i++)
            waiting[i].call = numbers[waiting[i].call];
        progress.waiting = store_intern(store, waiting, progress.waiting_count * sizeof *waiting);
        progress.history_count = cgscc->histories.len;
        progress.histories =
            store_intern(store, cgscc->histories.at, progress.history_count * sizeof *progress.histories);
    }
    state->progress = store_intern(store, &progress, sizeof progress);
    state->waits = progress.waiting_count;
}

/* What one stretch of work takes on. */
struct stretch {
    const uint32_t *members;
    uint32_t count;
    bool all_calls, in_cycle; /* as in a visit */
    bool one_round;           /* Then there is only one member. */
};

/* Gives how many of the waiting calls it has tried. */
static uint32_t try_calls(struct cgscc *cgscc, struct stretch stretch, bool *internal)
{
    uint32_t caller = NONE, round_end = cgscc->waiting.len;
    for (uint32_t i = 0; i < cgscc->waiting.len && !ir_module_overflowed(cgscc->module); i++) {
        if (i == round_end && stretch.one_round)
            return i;
        /* Other functions of a cycle may have changed their calls to this one since its last turn. */
        if (call_at(cgscc, cgscc->waiting.at[i].call)->caller != caller ||
            (i == round_end && stretch.in_cycle))
            cgscc->outer_calls_of = NONE;
        caller = call_at(cgscc, cgscc->waiting.at[i].call)->caller;
        round_end = i == round_end ? cgscc->waiting.len : round_end;
        *internal |= try_call(cgscc, cgscc->waiting.at[i]);
    }
    return cgscc->waiting.len;
}

static bool inline_calls(struct cgscc *cgscc, struct stretch stretch)
{
    cgscc->waiting.len = cgscc->histories.len = cgscc->opened.len = 0;
    for (uint32_t m = 0; m < stretch.count; m++)
        queue_calls(cgscc, stretch.members[m], stretch.all_calls);
    bool internal = false;
    uint32_t tried = try_calls(cgscc, stretch, &internal);
    for (uint32_t m = 0; m < stretch.count; m++)
        draft_close(&cgscc->drafts, stretch.members[m]);
    if (!stretch.in_cycle)
        return false;
    uint32_t *numbers = array_resize(&cgscc->marked, cgscc->drafts.calls.len)->at;
    for (uint32_t call = 0; call < cgscc->drafts.calls.len; call++)
        numbers[call] = call_at(cgscc, call)->state == SITE_OPEN ? call_at(cgscc, call)->next : NONE;
    for (uint32_t m = 0; m < stretch.count; m++)
        save_progress(cgscc, stretch.members[m], numbers + cgscc->opened.at[m].first, tried);
    return internal;
}

static void simplify(struct cgscc *cgscc, struct visit visit)
{
    uint32_t open_count = member_at(cgscc, visit.member)->body.tree->open_count;
    const struct rewritten *simplified = cgscc_simplify(cgscc, visit.member);
    if (!simplified || !visit.in_cycle)
        return;
    uint32_t *numbers =
        memset(array_resize(&cgscc->marked, open_count)->at, 0xff, open_count * sizeof *numbers);
    for (uint32_t open = 0; open < simplified->tree->open_count; open++)
        numbers[rewritten_origin(simplified, open)] = open;
    save_progress(cgscc, visit.member, numbers, cgscc->waiting.len);
}

bool cgscc_make_visit(struct cgscc *cgscc, struct visit visit)
{
    cgscc->totals.visits_run++;
    bool internal = (visit.all_calls || member_state(cgscc, visit.member)->waits) &&
                    inline_calls(cgscc, (struct stretch){&visit.member, 1, visit.all_calls, visit.in_cycle,
                                                         .one_round = visit.in_cycle});
    if (visit.simplifies)
        simplify(cgscc, visit);
    return internal;
}

bool cgscc_visit(struct cgscc *cgscc, struct visit visit)
{
    return !member_state(cgscc, visit.member)->deleted && !ir_module_overflowed(cgscc->module) &&
           trace_visit(cgscc, visit);
}

bool cgscc_visit_to_the_end(struct cgscc *cgscc, const Uint32Array *members, bool all_calls)
{
    cgscc->totals.visits_run += members->len;
    bool internal =
        inline_calls(cgscc, (struct stretch){members->at, members->len, all_calls, .in_cycle = true});
    for (uint32_t m = 0; m < members->len; m++)
        trace_rekey(cgscc, members->at[m]);
    return internal;
}
