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
    cgscc_count_calls(cgscc, member_at(cgscc, member)->listing, -1);
}

/* Gives whether it inlined a function of the caller's SCC. */
static bool try_call(struct cgscc *cgscc, struct waiting_call waiting)
{
    const struct draft_call *call = call_at(cgscc, waiting.call);
    uint32_t callee = call->callee_member;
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

static void queue_calls(struct cgscc *cgscc, struct visit visit, struct span calls)
{
    const struct progress progress = progress_of(cgscc, visit.member);
    cgscc->waiting.len = cgscc->histories.len = 0;
    for (uint32_t call = 0; visit.all_calls && call < calls.count; call++)
        if (trace_read(cgscc, call_at(cgscc, call)->callee, READ_PRESENCE) &&
            calls_member(call_at(cgscc, call)))
            array_push(&cgscc->waiting, (struct waiting_call){call, NONE});
    if (visit.all_calls)
        return;
    array_append(&cgscc->waiting, progress.waiting, progress.waiting_count);
    array_append(&cgscc->histories, progress.histories, progress.history_count);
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

static bool inline_calls(struct cgscc *cgscc, struct visit visit)
{
    queue_calls(cgscc, visit, draft_open(&cgscc->drafts, visit.member));
    uint32_t queued = cgscc->waiting.len, tried = 0;
    bool in_cycle = false;
    if (queued)
        cgscc_update_counts(cgscc, visit.member);
    cgscc->outer_calls_of = NONE;
    for (; tried < (visit.to_the_end ? cgscc->waiting.len : queued) && !ir_module_overflowed(cgscc->module);
         tried++)
        in_cycle |= try_call(cgscc, cgscc->waiting.at[tried]);
    draft_close(&cgscc->drafts, visit.member);
    if (!visit.in_cycle)
        return false;
    uint32_t *numbers = array_resize(&cgscc->marked, cgscc->drafts.calls.len)->at;
    for (uint32_t call = 0; call < cgscc->drafts.calls.len; call++)
        numbers[call] = call_at(cgscc, call)->state == SITE_OPEN ? call_at(cgscc, call)->next : NONE;
    save_progress(cgscc, visit.member, numbers,
                  ir_module_overflowed(cgscc->module) ? cgscc->waiting.len : tried);
    return in_cycle;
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

static bool make_visit(struct cgscc *cgscc, struct visit visit)
{
    cgscc->totals.visits_run++;
    bool in_cycle =
        (visit.all_calls || member_state(cgscc, visit.member)->waits) && inline_calls(cgscc, visit);
    if (visit.simplifies)
        simplify(cgscc, visit);
    return in_cycle;
}

bool cgscc_visit(struct cgscc *cgscc, struct visit visit)
{
    return !member_state(cgscc, visit.member)->deleted && !ir_module_overflowed(cgscc->module) &&
           trace_visit(cgscc, visit, make_visit);
}
