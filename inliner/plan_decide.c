/* What may be done at a site, what it costs, and the record of what was decided. */
#include "inliner/plan/parts.h"

/* A recursive function takes in no callee with more than this on its stack (InlineCost.cpp, LLVM 19). */
enum { RECURSIVE_STACK_BYTES = 1024 };

/* The guard of a promoted call: a comparison and a branch. */
enum { GUARD_COST = 2 * COST_INSTRUCTION };

bool plan_can_change(const struct plan *plan, uint32_t function)
{
    const struct graph *graph = plan->graph;
    const struct function *facts = plan_facts(plan, function);
    if (!function_defined(facts) || facts->flags & FUNCTION_NO_PROFILE)
        return false;
    if (!graph->profile->probe_based)
        return !(facts->flags & FUNCTION_NO_DEBUG_INFO);
    return graph->program->modules[facts->module].probes &&
           (!graph->functions[function].stale || rules_flag(&plan->rules, P_SALVAGE_STALE));
}

struct tally {
    struct price price;
    uint32_t callee;
    bool recursive;
};

static void add_call(struct plan *plan, struct tally *tally, const struct site *source,
                     const struct variant *variant)
{
    if (source->state != SITE_INLINED) {
        tally->recursive |= source->callee == tally->callee;
        return;
    }
    struct pair pair = {.variant = variant, .source = source->inlined};
    tally->price.cost += variant->cost;
    tally->price.growth += variant->growth;
    g_array_append_val(plan->pairs, pair);
}

/* Adds what has been inlined into the callee, wherever it survives this call's folding. */
static void add_inlined(struct plan *plan, struct tally *tally, struct pair pair)
{
    for (uint32_t i = 0; i < pair.variant->step_count; i++) {
        const struct step *step = &pair.variant->steps[i];
        uint32_t index = plan->instances[pair.source].first_site + step->call;
        const struct site *source = &plan->sites[index];
        const struct variant *variant = step_variant(plan->graph->program, step);
        if (source->state != SITE_FOLDED)
            add_call(plan, tally, source, step->callee == source->callee ? variant : source->variant);
        while (source->promoted != NONE) {
            source = &plan->sites[source->promoted];
            if (step->callee == NONE) {
                tally->price.cost += GUARD_COST + call_cost(plan_call(plan, index)->arguments);
                tally->price.growth += promotion_growth(plan_call(plan, index), step->invoke);
            }
            if (step->callee == NONE || step->callee == source->callee)
                add_call(plan, tally, source, step->callee == NONE ? source->variant : variant);
        }
    }
}

static struct tally tally_body(struct plan *plan, const struct site *site, enum body body)
{
    const struct variant *variant = site->variant;
    struct tally tally = {
        {variant->verdict, REASON_NEVER, variant->cost, variant->growth, false}, site->callee, false};
    if (body == BODY_CURRENT && plan->functions[site->callee].changes) {
        add_inlined(plan, &tally, (struct pair){.variant = variant, .source = site->callee});
        while (plan->pairs->len)
            add_inlined(plan, &tally, ARRAY_POP(plan->pairs, struct pair));
    } else {
        for (uint32_t i = 0; i < variant->step_count; i++)
            tally.recursive |= variant->steps[i].callee == site->callee;
    }
    return tally;
}

static struct price never(struct price price, enum reason reason)
{
    price.verdict = VERDICT_NEVER;
    price.reason = reason;
    return price;
}

struct price plan_price(struct plan *plan, uint32_t index, enum body body)
{
    const struct site *site = &plan->sites[index];
    uint32_t root = plan_root(plan, index);
    const struct price unknown = {.cost = NO_FIGURE};
    if (!site->variant)
        return never(unknown, site->callee == NONE ? REASON_NOT_PROMOTABLE : REASON_NO_DEFINITION);
    if (site->callee == root || site->variant->verdict == VERDICT_NEVER)
        return never(unknown, site->callee == root ? REASON_RECURSIVE : REASON_NEVER);

    /* A plan of original bodies is applied through a nested profile, which cannot name a call without a
     * probe. */
    if (body == BODY_ORIGINAL && !graph_counts_call(plan->graph, plan_call(plan, index)))
        return never(unknown, REASON_NO_CONTEXT);

    const struct function *callee = plan_facts(plan, site->callee);
    struct tally tally = tally_body(plan, site, body);
    bool always = tally.price.verdict == VERDICT_ALWAYS;
    tally.price.last_call =
        callee->linkage == LINKAGE_LOCAL && plan->functions[site->callee].uses == 1 && !site->dead_end;
    tally.price.cost -= tally.price.last_call ? COST_LAST_CALL_BONUS : 0;
    uint64_t stack_bytes =
        body == BODY_CURRENT ? plan->functions[site->callee].stack_bytes : callee->stack_bytes;
    if (callee->flags & FUNCTION_NO_DEBUG_INFO)
        return never(tally.price, REASON_NO_DEBUG_INFO);
    if (tally.recursive && (always || !rules_flag(&plan->rules, P_RECURSIVE_INLINE)))
        return never(tally.price, REASON_RECURSIVE);
    if (!always && plan->functions[root].self_calls && stack_bytes > RECURSIVE_STACK_BYTES)
        return never(tally.price, REASON_STACK);
    return tally.price;
}

static bool fits(const struct call *call, const struct function *target)
{
    return call->kind == CALL_INDIRECT && !(target->flags & FUNCTION_NO_PROFILE) &&
           (!call->signature || !target->signature || call->signature == target->signature);
}

bool plan_can_promote(const struct plan *plan, uint32_t site, uint32_t target, enum reason *reason)
{
    uint32_t root = plan_root(plan, site);
    int64_t promotions = 0;
    bool repeated = false;
    for (uint32_t direct = plan->sites[site].promoted; direct != NONE;
         direct = plan->sites[direct].promoted) {
        promotions++;
        repeated |= plan->sites[direct].callee == target;
    }
    bool thin = plan->graph->program->modules[plan_facts(plan, root)->module].stage == STAGE_THIN_PRELINK;
    if (target == NONE || !function_defined(plan_facts(plan, target)))
        *reason = REASON_NO_DEFINITION;
    else if (target == root)
        *reason = REASON_RECURSIVE;
    else if (plan_facts(plan, target)->flags & FUNCTION_NO_DEBUG_INFO)
        *reason = REASON_NO_DEBUG_INFO;
    else if (thin || repeated || plan->sites[site].callee != NONE ||
             !fits(plan_call(plan, site), plan_facts(plan, target)))
        *reason = REASON_NOT_PROMOTABLE;
    else if (promotions >= rules_integer(&plan->rules, P_ICP_MAX))
        *reason = REASON_PROMOTION_LIMIT;
    else
        return true;
    return false;
}

bool plan_over_budget(const struct plan *plan)
{
    return (double)(plan->size - plan->initial_size) * 100 >
           plan->rules.values[P_MAX_BLOAT] * (double)plan->initial_size;
}

struct decision plan_decision(const struct plan *plan, uint32_t site, enum reason reason)
{
    return (struct decision){.site = site,
                             .callee = plan->sites[site].callee,
                             .count = count_from_real(plan->sites[site].weight),
                             .cost = NO_FIGURE,
                             .threshold = NO_FIGURE,
                             .size = plan->functions[plan_root(plan, site)].size,
                             .limit = NO_FIGURE,
                             .reason = reason};
}

void plan_record(struct plan *plan, struct decision decision)
{
    struct site *site = &plan->sites[decision.site];
    struct decision *latest =
        site->decision == NONE ? NULL : &ELEMENTS(plan->decisions, struct decision)[site->decision];
    /* A policy that tries a call in every round leaves one refusal, not one for each round. */
    if (latest && !decision.inlined && !latest->inlined && latest->callee == decision.callee) {
        *latest = decision;
        return;
    }
    site->decision = plan->decisions->len;
    g_array_append_val(plan->decisions, decision);
}

uint32_t plan_take(struct plan *plan, struct decision decision, enum body body)
{
    struct checkpoint checkpoint = plan_checkpoint(plan);
    int64_t before = plan->size;
    uint32_t instance = plan_inline(plan, decision.site, body);
    if (plan->size > before && plan_over_budget(plan)) {
        plan_rollback(plan, checkpoint);
        instance = NONE;
    }
    decision.inlined = instance != NONE;
    decision.reason = decision.inlined ? decision.reason : REASON_BUDGET;
    plan_record(plan, decision);
    return instance;
}
