/* What may be done at a site, what it costs, and the record of what was decided. */
#include "inliner/plan/freeze.h"
#include "inliner/plan/parts.h"
#include "inliner/plan/stack.h"
#include "inliner/tree/tally.h"

#include <string.h>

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

bool plan_owns_profile(const struct plan *plan, uint32_t function)
{
    uint32_t name = plan->graph->functions[function].own_name;
    return name == NONE || plan->graph->home[name] == function ||
           plan_facts(plan, function)->linkage == LINKAGE_LOCAL;
}

static struct body_tally tally_original(const struct plan *plan, uint32_t function,
                                        const struct variant *variant)
{
    struct body_tally tally = {variant->cost, variant->growth, .branches = !variant->single_block};
    for (uint32_t i = 0; i < variant->step_count; i++)
        tally.recursive |= plan_step(plan, function, &variant->steps[i]).callee == function;
    return tally;
}

static struct body_tally tally_current(const struct plan *plan, uint32_t function,
                                       const struct variant *variant)
{
    const struct tree *tree = plan_body(plan, function).tree;
    return tree_tally(
        plan->work->store,
        (struct tally_question){tree, variant, .calls_itself = plan->functions[function].self_calls});
}

static struct price never(struct price price, enum reason reason)
{
    price.verdict = VERDICT_NEVER;
    price.reason = reason;
    return price;
}

struct price call_legality(const struct call_context *context, const struct call_copy *call)
{
    const struct graph *graph = context->graph;
    struct price price = {.cost = NO_FIGURE};
    if (call->callee == NONE)
        return never(price, REASON_NOT_PROMOTABLE);
    if (!call->variant)
        return never(price,
                     function_is_alias(graph->program, call->callee) ? REASON_ALIAS : REASON_NO_DEFINITION);
    if (!context->has_body)
        return never(price, context->imports ? REASON_NOT_IMPORTED : REASON_NO_DEFINITION);
    if (call->callee == context->caller)
        return never(price, REASON_RECURSIVE);
    const struct function *callee = graph_facts(graph, call->callee);
    price.verdict = context->simplified ? call->variant->simplified_verdict : call->variant->verdict;
    if (price.verdict == VERDICT_NEVER) {
        price.cause = call->variant->cause;
        if (!price.cause && callee->flags & FUNCTION_NOINLINE)
            price.cause = "noinline function attribute";
        return never(price, REASON_NEVER);
    }
    if (price.verdict == VERDICT_BY_COST && function_conflicts(graph_facts(graph, context->caller), callee)) {
        price.cause = "conflicting attributes";
        return never(price, REASON_NEVER);
    }
    return price;
}

struct price plan_legality(const struct plan *plan, uint32_t index)
{
    const struct site *site = &plan->sites[index];
    const struct call_context context = {
        plan->graph, plan_root(plan, index), .simplified = plan->scope == PLAN_BUILD,
        .has_body = site->callee != NONE && plan->functions[site->callee].instance != NONE,
        .imports = plan->step == AT_LINK && plan->rules.build.lto == LTO_THIN};
    return call_legality(&context, &site->copy);
}

/* Whether the caller is recursive and the callee's frame is too large to be inlined into it. */
static bool overflows_stack(const struct plan *plan, uint32_t site, enum body body)
{
    uint32_t callee = plan->sites[site].callee;
    uint64_t bytes =
        body == BODY_CURRENT ? plan->functions[callee].stack_bytes : plan_facts(plan, callee)->stack_bytes;
    return plan->functions[plan_root(plan, site)].self_calls && bytes > RECURSIVE_STACK_BYTES;
}

struct price plan_price(struct plan *plan, uint32_t index, enum body body)
{
    struct price price = plan_legality(plan, index);
    if (price.verdict == VERDICT_NEVER)
        return price;
    /*
     * A plan of original bodies is applied through a nested profile, which cannot name a call without a
     * probe.
     */
    if (body == BODY_ORIGINAL && !graph_counts_call(plan->graph, plan_call(plan, index)))
        return never(price, REASON_NO_CONTEXT);

    const struct site *site = &plan->sites[index];
    const struct plan_function *callee = &plan->functions[site->callee];
    bool changed = body == BODY_CURRENT && (callee->changes || plan->scope == PLAN_BUILD);
    struct body_tally tally = changed ? tally_current(plan, site->callee, site->variant)
                                      : tally_original(plan, site->callee, site->variant);
    bool always = price.verdict == VERDICT_ALWAYS;
    price.last_call = callee->linkage == LINKAGE_LOCAL && callee->uses == 1 && !site->dead_end;
    price.cost = tally.cost - (price.last_call ? COST_LAST_CALL_BONUS : 0);
    price.growth = tally.growth;
    if (plan_facts(plan, site->callee)->flags & FUNCTION_NO_DEBUG_INFO)
        return never(price, REASON_NO_DEBUG_INFO);
    if (tally.recursive && (always || !rules_flag(&plan->rules, P_RECURSIVE_INLINE)))
        return never(price, REASON_RECURSIVE);
    /*
     * A real build follows a plan's marks whatever has been inlined into the callee since, so it needs its
     * own test of the frame limit.
     */
    if (!always &&
        (plan->scope == PLAN_BUILD ? stack_barred_at_link(&plan->rules, plan->step, callee->stack_bytes)
                                   : stack_over_limit(plan, index, body)))
        return never(price, REASON_FRAME);
    return !always && overflows_stack(plan, index, body) ? never(price, REASON_STACK) : price;
}

static bool has_body(const struct plan *plan, uint32_t target)
{
    return target != NONE && function_defined(plan_facts(plan, target)) &&
           plan->functions[target].instance != NONE;
}

static size_t fixed_length(const char *signature)
{
    return strlen(signature) -
           (g_str_has_suffix(signature, SIGNATURE_VARIADIC) ? strlen(SIGNATURE_VARIADIC) : 0);
}

/*
 * Whether a call with a variadic type can be promoted to a target. A call through C's `int (*)()` has such a
 * type. LLVM checks the arguments that are really passed (isLegalToPromote).
 */
static bool fits_variadic(const struct call *call, const struct function *target)
{
    size_t passed = fixed_length(call->signature), taken = fixed_length(target->signature);
    if (taken > passed || strncmp(call->signature, target->signature, taken) != 0)
        return false;
    if (!target->signature[taken])
        return taken == passed && call->arguments == target->parameters;
    return taken == passed || strchr(",:", call->signature[taken]);
}

bool plan_target_fits(const struct plan *plan, uint32_t site, uint32_t target)
{
    const struct call *call = plan_call(plan, site);
    if (call->kind != CALL_INDIRECT || !has_body(plan, target))
        return false;
    const struct function *facts = plan_facts(plan, target);
    return !call->signature || !facts->signature || call->signature == facts->signature ||
           fits_variadic(call, facts);
}

bool plan_can_promote(const struct plan *plan, uint32_t site, uint32_t target, enum reason *reason)
{
    uint32_t root = plan_root(plan, site);
    int64_t promotions = 0;
    bool repeated = false;
    FOR_EACH_PROMOTION (direct, plan, &plan->sites[site]) {
        promotions++;
        repeated |= plan->sites[direct].callee == target;
    }
    bool thin = plan->rules.build.lto == LTO_THIN && plan->scope == PLAN_MODULES;
    if (!has_body(plan, target))
        *reason = REASON_NO_DEFINITION;
    else if (target == root)
        *reason = REASON_RECURSIVE;
    else if (plan_facts(plan, target)->flags & FUNCTION_NO_DEBUG_INFO)
        *reason = REASON_NO_DEBUG_INFO;
    else if (thin || repeated || plan->sites[site].callee != NONE ||
             plan_facts(plan, target)->flags & FUNCTION_NO_PROFILE || !plan_target_fits(plan, site, target))
        *reason = REASON_NOT_PROMOTABLE;
    else if (promotions >= rules_integer(&plan->rules, P_ICP_MAX))
        *reason = REASON_PROMOTION_LIMIT;
    else
        return true;
    return false;
}

bool plan_grows_past(const struct plan *plan, int64_t size, double percent)
{
    return (double)(size - plan->initial_size) * 100 > percent * (double)plan->initial_size;
}

bool plan_over_budget(const struct plan *plan, int64_t growth)
{
    return plan_grows_past(plan, plan->size + growth, plan->rules.values[P_MAX_BLOAT]);
}

uint32_t call_callee_name(const struct graph *graph, uint32_t function, const struct call_copy *call,
                          bool imported)
{
    uint32_t written =
        imported && call->aliased ? graph_facts(graph, function)->body[call->call].callee : NONE;
    return written == NONE ? call->callee : written;
}

static uint32_t called_as(const struct plan *plan, uint32_t index)
{
    const struct site *site = &plan->sites[index];
    bool imported = plan->scope == PLAN_BUILD && site->aliased && plan->step == AT_LINK &&
                    plan->functions[site->callee].linkage == LINKAGE_AVAILABLE_EXTERNALLY;
    return call_callee_name(plan->graph, plan->instances[site->instance].function, &site->copy, imported);
}

struct decision plan_decision(const struct plan *plan, uint32_t site, enum reason reason)
{
    uint32_t root = plan_root(plan, site);
    return (struct decision){
        .site = site,
        .callee = called_as(plan, site),
        .caller = plan->functions[root].alias == NONE ? root : plan->functions[root].alias,
        .module =
            plan->scope == PLAN_BUILD && plan->module != NONE ? plan->module : plan_facts(plan, root)->module,
        .inliner = BY_POLICY,
        .step = (uint8_t)plan->step,
        .count = count_from_real(plan->sites[site].weight),
        .cost = NO_FIGURE,
        .threshold = NO_FIGURE,
        .size = plan->functions[root].size,
        .limit = NO_FIGURE,
        .reason = reason};
}

void plan_record(struct plan *plan, struct decision decision)
{
    if (plan->muted)
        return;
    struct site *site = &plan->sites[decision.site];
    struct decision *latest = site->decision == NONE ? NULL : &plan->decisions->at[site->decision];
    /*
     * Replace an earlier refusal of the same call, so that a policy that retries in every round leaves only
     * one.
     */
    if (latest && !decision.inlined && !latest->inlined && latest->callee == decision.callee &&
        latest->inliner == decision.inliner) {
        array_push(plan->work->replaced, (struct replaced){site->decision, *latest});
        decision.earlier = latest->earlier;
        *latest = decision;
        return;
    }
    if (decision.inlined && site->state == SITE_INLINED)
        plan->instances[site->inlined].reason = (uint8_t)decision.reason;
    decision.earlier = site->decision;
    site->decision = plan->decisions->len;
    array_push(plan->decisions, decision);
}

void plan_update_decision_counts(struct plan *plan)
{
    for (guint i = 0; i < plan->decisions->len; i++) {
        struct decision *decision = &plan->decisions->at[i];
        decision->count = count_from_real(plan->sites[decision->site].weight);
    }
}

uint32_t plan_take(struct plan *plan, struct decision decision, enum body body)
{
    struct checkpoint checkpoint = plan_checkpoint(plan);
    int64_t before = plan->size;
    uint32_t instance = NONE;
    if (reason_inlines(decision.reason)) {
        bool indirect = plan->sites[decision.site].callee == NONE;
        instance = plan_inline(
            plan, indirect ? plan_promote(plan, decision.site, decision.callee) : decision.site, body);
    }
    if (plan->size > before && plan_over_budget(plan, 0)) {
        plan_rollback(plan, checkpoint);
        instance = NONE;
        decision.reason = REASON_BUDGET;
    }
    decision.inlined = instance != NONE;
    decision.site = decision.inlined ? plan->instances[instance].site : decision.site;
    plan_record(plan, decision);
    return instance;
}
