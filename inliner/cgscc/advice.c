/* Whether to inline a call (shouldInline and shouldBeDeferred, LLVM 19). */
#include "inliner/cgscc/trace.h"
#include "inliner/plan/directives.h"
#include "inliner/plan/stack.h"

enum { DEFERRAL_SCALE = 2 };

/* Runs of a call for each entry to its caller, from which it is locally hot and under which it is cold. */
#define LOCALLY_HOT_FREQUENCY 60.0
#define COLD_FREQUENCY 0.02

/* Gives its index among the module's dependencies. `frequency` is from listed_frequency(). */
static uint32_t threshold_at(const struct cgscc *cgscc, const struct draft_call *call, double frequency,
                             const struct body_tally *tally)
{
    const struct ir_module *module = cgscc->module;
    const struct rules *rules = &module->rules;
    struct validity *validity = &module->dependencies->validity;
    const struct member *caller = member_at(cgscc, call->caller),
                        *callee = member_at(cgscc, call->callee_member);
    union call_traits traits = call_traits_of(caller->flags, callee->flags);
    traits.dead_end = call->dead_end;
    traits.hot = call->counted && count_is_hot(validity, rules, call->count);
    traits.cold = call->counted ? count_is_cold(validity, rules, call->count) : caller->profiled;
    traits.single_block = !tally->branches;
    traits.vector_bonus = (uint16_t)call->variant->vector_bonus;
    traits.thin_prelink =
        cgscc->options.profile && module->step == AT_COMPILE && build_leaves_hot_calls(&rules->build);
    /* Each comparison narrows the counts that the result is valid for, so none is made without need. */
    if (callee->profiled && !traits.cold && !traits.dead_end)
        trace_read_heat(cgscc, call->callee_member, &traits);
    if (caller->profiled && caller->entry_count) {
        traits.locally_hot = call->count >= LOCALLY_HOT_FREQUENCY * (double)caller->entry_count;
    } else if (!cgscc->options.profile || module->dependencies->asks_locally_hot) {
        traits.locally_hot = frequency >= LOCALLY_HOT_FREQUENCY;
        traits.cold |= !cgscc->options.profile && frequency < COLD_FREQUENCY;
    }
    return dependencies_threshold(module->dependencies, rules, traits);
}

static const struct body_tally *tally_at(struct cgscc *cgscc, const struct draft_call *call)
{
    const struct member_state *state = member_state(cgscc, call->callee_member);
    const struct tally_question question = {draft_tree(&cgscc->drafts, call->callee_member), call->variant,
                                            member_at(cgscc, call->callee_member)->self_calls,
                                            !state->simplified};
    if (question.tree != cgscc->question.tree || question.variant != cgscc->question.variant ||
        question.as_written != cgscc->question.as_written) {
        cgscc->question = question;
        cgscc->tally = tree_tally(cgscc->module->store, question);
    }
    return &cgscc->tally;
}

/* Gives the advice as if no call were ever deferred, and in `threshold` the result of threshold_at() or NONE.
 */
static struct advice weigh(struct cgscc *cgscc, const struct draft_call *call, double frequency,
                           uint32_t *threshold)
{
    struct ir_module *module = cgscc->module;
    const struct member *caller = member_at(cgscc, call->caller),
                        *callee = member_at(cgscc, call->callee_member);
    const struct call_context context = {module->graph, caller->function, .simplified = true,
                                         .has_body = true};
    struct price legality = call_legality(&context, &call->copy);
    struct advice advice = {legality.reason, legality.cause, NO_FIGURE, NO_FIGURE};
    *threshold = NONE;
    if (legality.verdict == VERDICT_NEVER)
        return advice;
    const struct body_tally *tally = tally_at(cgscc, call);
    if (tally->recursive || call->barred) {
        advice.reason = REASON_RECURSIVE;
    } else if (legality.verdict == VERDICT_ALWAYS) {
        advice.reason = REASON_ALWAYS;
    } else if (caller->self_calls && callee->stack_bytes > RECURSIVE_STACK_BYTES) {
        advice.reason = REASON_STACK;
    } else {
        *threshold = threshold_at(cgscc, call, frequency, tally);
        const struct used_threshold *used = &module->dependencies->thresholds.at[*threshold];
        bool last = used->threshold.bonuses && callee->linkage == LINKAGE_LOCAL &&
                    trace_has_uses(cgscc, call->callee_member, 1);
        advice.threshold = used->threshold.value;
        advice.cost = CLAMP(tally->cost - (last ? COST_LAST_CALL_BONUS : 0), INT32_MIN, INT32_MAX) *
                      (1LL << call->doublings);
        advice.reason = !used->threshold.hot ? REASON_CHEAP
                        : used->traits.hot   ? REASON_HOT
                                             : REASON_LOCALLY_HOT;
        if (!dependencies_under(module->dependencies, *threshold, advice.cost))
            advice.reason = REASON_TOO_COSTLY;
        else if (last)
            advice.reason = REASON_LAST_CALL;
    }
    return advice;
}

struct advice cgscc_weigh(struct cgscc *cgscc, uint32_t index)
{
    uint32_t threshold = NONE;
    return weigh(cgscc, call_at(cgscc, index), draft_frequency(&cgscc->drafts, index), &threshold);
}

static void list_outer_calls(struct cgscc *cgscc, uint32_t member)
{
    cgscc->outer_calls_of = member;
    cgscc->added_cost = 0;
    cgscc->outer_single_block = false;
    cgscc->outer_calls.len = 0;
    trace_read_callers(cgscc);
    FOR_EACH_FIRST_CALL (first, cgscc, member) {
        const struct member_state *caller = member_state(cgscc, first->caller);
        uint32_t open = caller->progress ? caller->progress->first_calls[first->open] : first->open;
        if (open == NONE || caller->deleted)
            continue;
        const struct draft_call call = draft_call_of(&cgscc->drafts, first->caller, open);
        if (!calls_member(&call))
            continue;
        struct outer_call outer = {0};
        outer.cost = weigh(cgscc, &call, listed_frequency(member_at(cgscc, first->caller)->listing, open),
                           &outer.threshold)
                         .cost;
        if (outer.threshold == NONE)
            continue;
        array_push(&cgscc->outer_calls, outer);
        cgscc->outer_single_block |= !tally_at(cgscc, &call)->branches;
    }
}

/* Whether to leave a call alone so that its caller stays small enough to be inlined itself. */
static bool deferred(struct cgscc *cgscc, uint32_t member, int64_t cost)
{
    const struct member *caller = member_at(cgscc, member);
    struct dependencies *dependencies = cgscc->module->dependencies;
    if (cost <= 0 || !cgscc->options.defers ||
        (caller->linkage != LINKAGE_LOCAL && caller->linkage != LINKAGE_LINKONCE))
        return false;
    if (cgscc->outer_calls_of != member)
        list_outer_calls(cgscc, member);
    bool all_fit = true;
    int64_t total = 0, prevented = 0;
    for (uint32_t i = 0; i < cgscc->outer_calls.len; i++) {
        const struct outer_call *outer = &cgscc->outer_calls.at[i];
        int64_t outer_cost = outer->cost + cgscc->added_cost;
        bool fits = dependencies_under(dependencies, outer->threshold, outer_cost);
        all_fit &= fits;
        if (fits && !dependencies_under(dependencies, outer->threshold, outer_cost + cost - 1)) {
            total += outer_cost + cost;
            prevented++;
        }
    }
    if (!prevented)
        return false;
    bool would_vanish = all_fit && caller->linkage == LINKAGE_LOCAL && cgscc->outer_calls.len > 1 &&
                        trace_has_uses(cgscc, member, cgscc->outer_calls.len);
    return total - (would_vanish ? COST_LAST_CALL_BONUS : 0) < cost * DEFERRAL_SCALE;
}

/* A static that ThinLTO exports gets a hash of its module's bitcode in its name, which no replay file can
 * foresee. */
static bool is_renamed(const struct cgscc *cgscc, const struct draft_call *call)
{
    return cgscc->module->step == AT_LINK &&
           member_at(cgscc, call->callee_member)->linkage != LINKAGE_LOCAL &&
           graph_facts(cgscc->module->graph, call->callee)->linkage == LINKAGE_LOCAL;
}

static uint32_t callee_name_at(const struct cgscc *cgscc, uint32_t index)
{
    const struct draft_call *call = call_at(cgscc, index);
    bool imported = cgscc->module->step == AT_LINK &&
                    member_at(cgscc, call->callee_member)->linkage == LINKAGE_AVAILABLE_EXTERNALLY;
    const struct tree *holder = draft_frame(&cgscc->drafts, draft_cursor_at(&cgscc->drafts, index))->tree;
    return call_callee_name(cgscc->module->graph, holder->function, &call->copy, imported);
}

/* The directive with the longest chain decides, as in directives_match(). */
static bool is_vetoed(const struct cgscc *cgscc, uint32_t index)
{
    const struct ir_module *module = cgscc->module;
    if (!module->vetoes->len || is_renamed(cgscc, call_at(cgscc, index)))
        return false;
    struct call_key key = key_of_callee(module->graph, callee_name_at(cgscc, index));
    bool vetoed = false;
    FOR_EACH_CALL_OUTWARDS (cursor, &cgscc->drafts, index) {
        const struct tree *holder = draft_frame(&cgscc->drafts, cursor)->tree;
        key_add_call(&key, module->graph, holder->function, holder->calls[cursor.index].call);
        const struct directive *directive = trace_find_veto(cgscc, key.value);
        vetoed = directive ? directive->kind & 1U << module->step : vetoed;
    }
    return vetoed;
}

static bool breaks_max_frame(struct cgscc *cgscc, uint32_t index)
{
    const struct ir_module *module = cgscc->module;
    const struct draft_call *call = call_at(cgscc, index);
    double limit = module->rules.values[P_MAX_FRAME];
    if (isinf(limit))
        return false;
    if (stack_barred_at_link(&module->rules, module->step,
                             member_at(cgscc, call->callee_member)->stack_bytes))
        return true;
    if (is_renamed(cgscc, call)) /* It would take a veto to keep to the limit. */
        return false;
    const struct member *caller = member_at(cgscc, call->caller);
    double own = MAX(stack_own_bytes(graph_facts(module->graph, caller->function)), caller->frame_floor);
    double spill_share = stack_spill_share(own, limit), above = 0;
    double added = stack_copy_bytes(module->graph, &call->copy, spill_share) +
                   stack_heaviest_chain(module->graph, draft_tree(&cgscc->drafts, call->callee_member),
                                        spill_share, NULL);
    for (struct draft_cursor cursor =
             draft_cursor_above(&cgscc->drafts, draft_cursor_at(&cgscc->drafts, index));
         cursor.piece != NONE; cursor = draft_cursor_above(&cgscc->drafts, cursor))
        above += stack_copy_bytes(
            module->graph, &draft_frame(&cgscc->drafts, cursor)->tree->calls[cursor.index].copy, spill_share);
    return added > 0 && own + added + above > limit;
}

struct advice cgscc_advise(struct cgscc *cgscc, uint32_t index)
{
    const struct draft_call *call = call_at(cgscc, index);
    uint32_t threshold = NONE;
    struct advice advice = weigh(cgscc, call, draft_frequency(&cgscc->drafts, index), &threshold);
    /* Only a call that is judged by its cost can be held back. */
    if (threshold != NONE && is_vetoed(cgscc, index))
        advice.reason = REASON_VETOED;
    else if (threshold != NONE && breaks_max_frame(cgscc, index))
        advice.reason = REASON_FRAME;
    if (reason_inlines(advice.reason) && deferred(cgscc, call->caller, advice.cost))
        advice.reason = REASON_DEFERRED;
    if (!reason_inlines(advice.reason) || cgscc->outer_calls_of != call->caller)
        return advice;
    const struct body_tally *tally = tally_at(cgscc, call);
    cgscc->added_cost += tally->cost;
    /* The caller's first branch takes a bonus from the calls to it. */
    if (tally->branches && cgscc->outer_single_block)
        cgscc->outer_calls_of = NONE;
    return advice;
}

void cgscc_record(struct cgscc *cgscc, uint32_t index, struct advice advice)
{
    if (!cgscc->options.record)
        return;
    const struct ir_module *module = cgscc->module;
    const struct member *caller = member_at(cgscc, call_at(cgscc, index)->caller);
    decision_log_add(module->log,
                     (struct decision){.callee = callee_name_at(cgscc, index),
                                       .caller = caller->alias == NONE ? caller->function : caller->alias,
                                       .module = module->index == NONE
                                                     ? graph_facts(module->graph, caller->function)->module
                                                     : module->index,
                                       .count = call_at(cgscc, index)->count,
                                       .cost = advice.cost,
                                       .threshold = advice.threshold,
                                       .size = caller->size,
                                       .limit = NO_FIGURE,
                                       .cause = advice.cause,
                                       .reason = advice.reason,
                                       .inliner = BY_CGSCC,
                                       .step = (uint8_t)module->step,
                                       .inlined = reason_inlines(advice.reason)});
    FOR_EACH_CALL_OUTWARDS (cursor, &cgscc->drafts, index) {
        const struct tree *holder = draft_frame(&cgscc->drafts, cursor)->tree;
        struct path_step step = {holder->calls[cursor.index].call, 0};
        for (uint32_t at = step.call; at != cursor.index; at = holder->calls[at].promoted)
            step.promotion++;
        array_push(&module->log->steps, step);
    }
    decision_log_end_path(module->log, caller->function);
}
