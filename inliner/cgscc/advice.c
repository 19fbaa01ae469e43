/* Whether to inline a call (shouldInline and shouldBeDeferred, LLVM 19). */
#include "inliner/cgscc/parts.h"
#include "inliner/plan/directives.h"
#include "inliner/plan/levels.h"
#include "inliner/plan/stack.h"

enum { DEFERRAL_SCALE = 2 };

/* Runs of a call for each entry to its caller, from which it is locally hot and under which it is cold. */
#define LOCALLY_HOT_FREQUENCY 60.0
#define COLD_FREQUENCY 0.02

static double static_frequency(const struct plan *plan, uint32_t site)
{
    double frequency = 1;
    for (; site != NONE; site = plan->instances[plan->sites[site].instance].site)
        frequency *= plan_call(plan, site)->frequency;
    return frequency;
}

/* Gives its index among the answers. */
static uint32_t threshold_at(const struct cgscc *cgscc, uint32_t index, const struct body_tally *tally)
{
    const struct plan *plan = cgscc->plan;
    const struct rules *rules = &plan->rules;
    struct answers *answers = cgscc->answers;
    const struct site *site = &plan->sites[index];
    uint32_t root = plan_root(plan, index);
    const struct plan_function *caller = &plan->functions[root], *callee = &plan->functions[site->callee];
    struct call_traits traits = {
        .caller_flags = plan_flags(plan, root),
        .callee_flags = plan_facts(plan, site->callee)->flags,
        .dead_end = site->dead_end,
        .hot = site->counted && answer_hot(answers, rules, site->count),
        .cold = site->counted ? answer_cold(answers, rules, site->count) : caller->profiled,
        .callee_hot = callee->profiled && answer_hot(answers, rules, callee->entry_count),
        .callee_cold = callee->profiled && answer_cold(answers, rules, callee->entry_count),
        .single_block = !tally->branches,
        .vector_bonus = site->variant->vector_bonus,
        .thin_prelink =
            cgscc->options.profile && plan->step == AT_COMPILE && build_leaves_hot_calls(&rules->build),
    };
    if (caller->profiled && caller->entry_count) {
        traits.locally_hot = site->count >= LOCALLY_HOT_FREQUENCY * (double)caller->entry_count;
    } else if (!cgscc->options.profile || isfinite(rules->values[P_LOCALLY_HOT_THRESHOLD])) {
        double frequency = static_frequency(plan, index);
        traits.locally_hot = frequency >= LOCALLY_HOT_FREQUENCY;
        traits.cold |= !cgscc->options.profile && frequency < COLD_FREQUENCY;
    }
    return answer_threshold(answers, rules, &traits);
}

static const struct body_tally *tally_at(struct cgscc *cgscc, const struct site *site)
{
    struct plan *plan = cgscc->plan;
    struct known_tally *known =
        &cgscc->tallies->at[member_state(cgscc, site->callee)->first_tally +
                            (site->variant - plan_facts(plan, site->callee)->variants)];
    uint32_t changes = plan->functions[site->callee].changes;
    bool simplified = member_state(cgscc, site->callee)->simplified;
    if (known->run != cgscc->run || known->changes != changes || known->simplified != simplified)
        *known = (struct known_tally){plan_tally(plan, site->callee, site->variant, !simplified), cgscc->run,
                                      changes, simplified};
    return &known->tally;
}

/* Fills in the reason and the figures, as if no call were ever deferred. Gives threshold_at(), or NONE. */
static uint32_t weigh(struct cgscc *cgscc, struct decision *decision)
{
    const struct plan *plan = cgscc->plan;
    const struct site *site = &plan->sites[decision->site];
    struct price legality = plan_legality(plan, decision->site);
    decision->reason = legality.reason;
    decision->cause = legality.cause;
    if (legality.verdict == VERDICT_NEVER)
        return NONE;
    const struct body_tally *tally = tally_at(cgscc, site);
    if (tally->recursive || site->barred) {
        decision->reason = REASON_RECURSIVE;
    } else if (legality.verdict == VERDICT_ALWAYS) {
        decision->reason = REASON_ALWAYS;
    } else if (plan_overflows_stack(plan, decision->site, BODY_CURRENT)) {
        decision->reason = REASON_STACK;
    } else {
        uint32_t asked = threshold_at(cgscc, decision->site, tally);
        struct threshold threshold = answered_threshold(cgscc->answers, asked)->given;
        const struct plan_function *callee = &plan->functions[site->callee];
        bool last = threshold.bonuses && callee->linkage == LINKAGE_LOCAL && callee->uses == 1;
        decision->threshold = threshold.value;
        decision->cost = CLAMP(tally->cost - (last ? COST_LAST_CALL_BONUS : 0), INT32_MIN, INT32_MAX) *
                         (1LL << site->doublings);
        bool hot = answered_threshold(cgscc->answers, asked)->traits.hot;
        decision->reason = !threshold.hot ? REASON_CHEAP : hot ? REASON_HOT : REASON_LOCALLY_HOT;
        if (!answer_under(cgscc->answers, asked, decision->cost))
            decision->reason = REASON_TOO_COSTLY;
        else if (last)
            decision->reason = REASON_LAST_CALL;
        return asked;
    }
    return NONE;
}

static void list_outer_calls(struct cgscc *cgscc, uint32_t function)
{
    const struct plan *plan = cgscc->plan;
    cgscc->outer_calls_of = function;
    cgscc->added_cost = 0;
    cgscc->outer_single_block = false;
    array_resize(cgscc->outer_calls, 0);
    for (uint32_t edge = member_state(cgscc, function)->callers; edge != NONE;
         edge = cgscc->same_callee->at[edge]) {
        struct decision outer = {.site = ir_edge(cgscc->module, edge)->site, .cost = NO_FIGURE};
        if (!calls_member(cgscc, outer.site) || member_state(cgscc, plan_root(plan, outer.site))->deleted)
            continue;
        uint32_t threshold = weigh(cgscc, &outer);
        if (threshold == NONE)
            continue;
        array_push(cgscc->outer_calls, (struct outer_call){outer.cost, threshold});
        cgscc->outer_single_block |= !tally_at(cgscc, &plan->sites[outer.site])->branches;
    }
}

/* Whether to leave a call alone so that its caller stays small enough to be inlined itself. */
static bool deferred(struct cgscc *cgscc, uint32_t caller, int64_t cost)
{
    const struct plan_function *state = &cgscc->plan->functions[caller];
    if (cost <= 0 || !cgscc->options.defers ||
        (state->linkage != LINKAGE_LOCAL && state->linkage != LINKAGE_LINKONCE))
        return false;
    if (cgscc->outer_calls_of != caller)
        list_outer_calls(cgscc, caller);
    bool would_vanish =
        state->linkage == LINKAGE_LOCAL && state->uses > 1 && state->uses == cgscc->outer_calls->len;
    int64_t total = 0, prevented = 0;
    for (guint i = 0; i < cgscc->outer_calls->len; i++) {
        const struct outer_call *outer = &cgscc->outer_calls->at[i];
        int64_t outer_cost = outer->cost + cgscc->added_cost;
        bool fits = answer_under(cgscc->answers, outer->threshold, outer_cost);
        would_vanish &= fits;
        if (fits && !answer_under(cgscc->answers, outer->threshold, outer_cost + cost - 1)) {
            total += outer_cost + cost;
            prevented++;
        }
    }
    return prevented && total - (would_vanish ? COST_LAST_CALL_BONUS : 0) < cost * DEFERRAL_SCALE;
}

/*
 * Only a call that is judged by its cost can be. A static that ThinLTO exports gets a hash of its module's
 * bitcode in its name, which no replay file can foresee.
 */
static bool can_be_vetoed(const struct plan *plan, const struct decision *decision)
{
    uint32_t callee = plan->sites[decision->site].callee;
    return decision->cost != NO_FIGURE &&
           !(plan->step == AT_LINK && plan_facts(plan, callee)->linkage == LINKAGE_LOCAL &&
             plan->functions[callee].linkage != LINKAGE_LOCAL);
}

static bool is_vetoed(struct cgscc *cgscc, const struct decision *decision)
{
    const struct plan *plan = cgscc->plan;
    if (!can_be_vetoed(plan, decision))
        return false;
    const struct directive *directive =
        directives_seek(plan->vetoes, plan, decision->site, decision->callee, &cgscc->answers->sought)
            .directive;
    return directive && directive->kind & 1U << plan->step;
}

static bool breaks_max_frame(const struct plan *plan, const struct decision *decision)
{
    if (isinf(plan->rules.values[P_MAX_FRAME]) || decision->cost == NO_FIGURE)
        return false;
    return stack_barred_at_link(plan, plan->sites[decision->site].callee) ||
           (can_be_vetoed(plan, decision) && stack_over_limit(plan, decision->site, BODY_CURRENT));
}

struct decision cgscc_advise(struct cgscc *cgscc, uint32_t site)
{
    struct plan *plan = cgscc->plan;
    uint32_t caller = plan_root(plan, site);
    struct decision decision = plan_decision(plan, site, REASON_NEVER);
    decision.inliner = BY_CGSCC;
    decision.count = plan->sites[site].count;
    weigh(cgscc, &decision);
    if (is_vetoed(cgscc, &decision))
        decision.reason = REASON_VETOED;
    else if (breaks_max_frame(plan, &decision))
        decision.reason = REASON_FRAME;
    if (reason_inlines(decision.reason) && deferred(cgscc, caller, decision.cost))
        decision.reason = REASON_DEFERRED;
    decision.inlined = reason_inlines(decision.reason);
    if (!decision.inlined || cgscc->outer_calls_of != caller)
        return decision;
    const struct body_tally *tally = tally_at(cgscc, &plan->sites[site]);
    cgscc->added_cost += tally->cost;
    /* The caller's first branch takes a bonus from the calls to it. */
    if (tally->branches && cgscc->outer_single_block)
        cgscc->outer_calls_of = NONE;
    return decision;
}

void cgscc_record(struct cgscc *cgscc, struct decision decision)
{
    const struct plan *plan = cgscc->plan;
    if (!cgscc->options.record)
        return;
    for (uint32_t site = decision.site; site != NONE && !decision.exposed;
         site = plan->instances[plan->sites[site].instance].site)
        decision.exposed = plan->instances[plan->sites[site].instance].inliner == BY_CGSCC;
    plan_record(cgscc->plan, decision);
}
