/*
 * The CGSCC inliner's loop (InlinerPass, LLVM 19). It takes each SCC after those that it calls, tries its
 * calls in order, and then those that inlining exposed. A recursion ends as in LLVM: a call is barred if its
 * callee is among those whose inlining exposed it, and each step round another cycle doubles the cost.
 */
#include "inliner/cgscc/parts.h"

/* A cost fits 32 bits, and this keeps its doubles within 64. */
enum { MOST_DOUBLINGS = 30 };

struct cgscc *cgscc_new(struct ir_module *module)
{
    struct cgscc *cgscc = g_new(struct cgscc, 1);
    *cgscc = (struct cgscc){.module = module, .drafts.module = module};
    return cgscc;
}

void cgscc_free(struct cgscc *cgscc)
{
    void *arrays[] = {&cgscc->states, &cgscc->same_callee, &cgscc->waiting,    &cgscc->histories,
                      &cgscc->listed, &cgscc->marked,      &cgscc->outer_calls};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        array_clear(arrays[i]);
    drafts_clear(&cgscc->drafts);
    g_free(cgscc);
}

static void start_pass(struct cgscc *cgscc)
{
    struct ir_module *module = cgscc->module;
    ir_module_prune(module);
    drafts_start(&cgscc->drafts);
    cgscc->outer_calls_of = NONE;
    array_resize(&cgscc->states, module->members.len);
    for (uint32_t i = 0; i < module->members.len; i++)
        *member_state(cgscc, i) = (struct member_state){.counted_entries = member_at(cgscc, i)->entry_count,
                                                        .component = NONE,
                                                        .node = NONE,
                                                        .callers = NONE,
                                                        .simplified = module->step == AT_LINK};
    uint32_t *same_callee = array_resize(&cgscc->same_callee, cgscc->drafts.calls.len)->at;
    for (uint32_t i = 0; i < cgscc->drafts.calls.len; i++) {
        if (!calls_member(call_at(cgscc, i)))
            continue;
        struct member_state *callee = member_state(cgscc, call_at(cgscc, i)->callee_member);
        same_callee[i] = callee->callers;
        callee->callers = i;
    }
}

static void end_pass(struct cgscc *cgscc)
{
    struct ir_module *module = cgscc->module;
    FOR_EACH_IR_MEMBER (member, module) {
        if (!member->body.tree)
            continue;
        cgscc_update_counts(cgscc, module->places[member->function]);
        if (draft_body(&cgscc->drafts, module->places[member->function]).tree !=
            member->listing->frames->tree)
            member->listing = NULL;
    }
}

static bool in_history(const struct cgscc *cgscc, uint32_t history, uint32_t callee)
{
    for (; history != NONE; history = cgscc->histories.at[history].earlier)
        if (cgscc->histories.at[history].callee == callee)
            return true;
    return false;
}

static void queue_exposed(struct cgscc *cgscc, struct waiting_call waiting, struct span exposed)
{
    const struct draft_call *inlined = call_at(cgscc, waiting.call);
    uint32_t cycle = member_state(cgscc, inlined->callee_member)->component;
    bool other_cycle = cycle != member_state(cgscc, inlined->caller)->component;
    array_push(&cgscc->histories, (struct history){inlined->callee, waiting.history});
    for (uint32_t index = span_end(exposed); index-- > exposed.first;) {
        const struct draft_call *call = call_at(cgscc, index);
        if (!calls_member(call))
            continue;
        if (other_cycle && member_state(cgscc, call->callee_member)->component == cycle)
            draft_edit(&cgscc->drafts, index)->doublings =
                (uint8_t)MIN(inlined->doublings + 1, MOST_DOUBLINGS);
        array_push(&cgscc->waiting, (struct waiting_call){index, cgscc->histories.len - 1});
    }
}

/* A body goes with its last use, and so do the uses that it makes. */
static void delete_if_unused(struct cgscc *cgscc, uint32_t member)
{
    if (member_at(cgscc, member)->uses || !linkage_discardable(member_at(cgscc, member)->linkage))
        return;
    member_state(cgscc, member)->deleted = true;
    draft_list_calls(&cgscc->drafts, member, &cgscc->listed);
    for (uint32_t i = 0; i < cgscc->listed.len; i++) {
        uint32_t callee = call_at(cgscc, cgscc->listed.at[i])->callee_member;
        if (callee != NONE)
            member_at(cgscc, callee)->uses--;
    }
}

/* Gives whether it was inlined. */
static bool try_call(struct cgscc *cgscc, struct waiting_call waiting)
{
    const struct draft_call *call = call_at(cgscc, waiting.call);
    uint32_t callee = call->callee_member;
    if (member_state(cgscc, call->caller)->deleted)
        return false;
    cgscc_update_counts(cgscc, call->caller);
    if (!call->barred && in_history(cgscc, waiting.history, call->callee))
        draft_edit(&cgscc->drafts, waiting.call)->barred = true;
    struct advice advice = cgscc_advise(cgscc, waiting.call);
    cgscc_record(cgscc, waiting.call, advice);
    if (!reason_inlines(advice.reason))
        return false;
    queue_exposed(cgscc, waiting, cgscc_inline(cgscc, waiting.call, advice.reason));
    delete_if_unused(cgscc, callee);
    return true;
}

/* Gives whether any call within the SCC was inlined. */
static bool inline_in_component(struct cgscc *cgscc, const uint32_t *members, uint32_t count)
{
    uint32_t component = cgscc->component_count++;
    cgscc->waiting.len = cgscc->histories.len = 0;
    for (uint32_t m = 0; m < count; m++) {
        member_state(cgscc, members[m])->component = component;
        draft_list_calls(&cgscc->drafts, members[m], &cgscc->listed);
        for (uint32_t i = 0; i < cgscc->listed.len; i++)
            if (calls_member(call_at(cgscc, cgscc->listed.at[i])))
                array_push(&cgscc->waiting, (struct waiting_call){cgscc->listed.at[i], NONE});
    }
    bool internal = false;
    for (uint32_t i = 0; i < cgscc->waiting.len && !ir_module_overflowed(cgscc->module); i++) {
        struct waiting_call waiting = cgscc->waiting.at[i];
        if (try_call(cgscc, waiting))
            internal |=
                member_state(cgscc, call_at(cgscc, waiting.call)->callee_member)->component == component;
    }
    cgscc->outer_calls_of = NONE;
    return internal;
}

/* `order` has NONE after each SCC. */
static uint32_t component_length(const Uint32Array *order, uint32_t first)
{
    uint32_t count = 0;
    while (order->at[first + count] != NONE)
        count++;
    return count;
}

static void simplify_all(struct cgscc *cgscc, const uint32_t *members, uint32_t count)
{
    for (uint32_t m = 0; m < count; m++)
        cgscc_simplify(cgscc, members[m]);
}

/* When inlining has split an SCC, the pass manager visits each of its parts. */
static void visit_parts(struct cgscc *cgscc, const uint32_t *members, uint32_t count)
{
    g_autoptr(Uint32Array) parts = array_new(Uint32Array);
    cgscc_split(cgscc, members, count, parts);
    if (parts->len == count + 1 && component_length(parts, 0) == count)
        return;
    for (uint32_t first = 0, length = 0; first < parts->len; first += length + 1) {
        length = component_length(parts, first);
        inline_in_component(cgscc, &parts->at[first], length);
        simplify_all(cgscc, &parts->at[first], length);
    }
}

static void inline_bottom_up(struct cgscc *cgscc)
{
    g_autoptr(Uint32Array) order = array_new(Uint32Array);
    cgscc_order(cgscc, order);
    for (uint32_t first = 0, length = 0; first < order->len; first += length + 1) {
        const uint32_t *members = &order->at[first];
        length = component_length(order, first);
        if (inline_in_component(cgscc, members, length))
            visit_parts(cgscc, members, length);
        simplify_all(cgscc, members, length);
    }
}

uint64_t cgscc_run(struct cgscc *cgscc, struct cgscc_options options)
{
    cgscc->options = options;
    cgscc->inlined = 0;
    if (rules_flag(&cgscc->module->rules, P_CGSCC)) {
        if (options.promotes && options.profile)
            cgscc_promote(cgscc->module);
        start_pass(cgscc);
        cgscc_find_noreturn(cgscc);
        if (cgscc_inline_always(cgscc)) {
            end_pass(cgscc);
            start_pass(cgscc);
        }
        inline_bottom_up(cgscc);
        end_pass(cgscc);
    }
    ir_module_prune(cgscc->module);
    return cgscc->inlined;
}
