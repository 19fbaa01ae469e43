/* Go's inliner with PGO (cmd/compile/internal/inline). One IR instruction stands for one syntax node. */
#include "callgraph/support/components.h"
#include "inliner/plan/choices.h"
#include "inliner/policy.h"

enum { CDF, BUDGET, HOT_BUDGET, PARAM_COUNT };

static const struct param params[PARAM_COUNT] = {
    [CDF] = {"cdf-threshold", PARAM_REAL, 99, 0, 100,
             .help = "the heaviest calls are hot until they pass this share of all, in percent",
             .percent = true, TUNED(ALWAYS, 50, 100, .weight = 0.8)},
    [BUDGET] = {"budget", PARAM_INTEGER, 80, 0, 1e6, .help = "most that a callee may cost",
                TUNED(ALWAYS, 0, 400, .offset = 40, .weight = 0.3)},
    [HOT_BUDGET] = {"hot-budget", PARAM_INTEGER, 2000, 0, 1e6, .help = "the same at a hot call",
                    TUNED(ALWAYS, 100, 8000, .weight = 0.6)},
};

enum { CALL_COST = 57, BIG_FUNCTION = 5000, BIG_FUNCTION_BUDGET = 20 };

struct go {
    struct plan *plan;
    const double *param;
    bool *hot;          /* for each call of the program, indexed by its site in the empty plan */
    int64_t *cost;      /* for each function; 0 until it is known */
    Uint32Array *order; /* of the functions, callees first */
};

static int heaviest_first(const void *left, const void *right, void *data)
{
    const struct site *sites = data;
    return COMPARE(sites[*(const uint32_t *)right].weight, sites[*(const uint32_t *)left].weight);
}

static void find_hot_calls(struct go *go)
{
    const struct plan *plan = go->plan;
    g_autoptr(Uint32Array) calls = array_new(Uint32Array);
    double total = 0, sum = 0;
    for (uint32_t site = 0; site < plan->site_count; site++) {
        total += plan->sites[site].weight;
        if (plan->sites[site].weight > 0)
            array_push(calls, site);
    }
    array_sort_with_data(calls, heaviest_first, plan->sites);
    for (guint i = 0; i < calls->len && sum * 100 <= total * go->param[CDF]; i++) {
        go->hot[calls->at[i]] = true;
        sum += plan->sites[calls->at[i]].weight;
    }
}

static int64_t budget_at(const struct go *go, uint32_t root, uint32_t function, uint32_t call)
{
    if (plan_facts(go->plan, root)->size >= BIG_FUNCTION)
        return BIG_FUNCTION_BUDGET;
    bool hot = go->hot[go->plan->instances[function].first_site + call];
    return (int64_t)MAX(go->param[BUDGET], hot ? go->param[HOT_BUDGET] : 0);
}

/*
 * Returns a function's cost. A call that will be inlined adds its callee's cost. Any other adds CALL_COST, as
 * does a call in a cycle, whose callee's cost is not known yet.
 */
static int64_t cost_of(const struct go *go, uint32_t id)
{
    const struct function *function = plan_facts(go->plan, id);
    int64_t cost = MAX(function->size, 1);
    for (uint32_t call = 0; call < function->call_count; call++) {
        const struct step step = plan_step(go->plan, id, &function->body[call]);
        const struct variant *variant = step_variant(go->plan->graph->program, &step);
        int64_t callee = variant && variant->verdict != VERDICT_NEVER ? go->cost[step.callee] : 0;
        cost += callee && callee <= budget_at(go, id, id, call) ? callee : CALL_COST;
    }
    return cost;
}

static void inline_into(const struct go *go, uint32_t root, ChoiceArray *choices)
{
    struct plan *plan = go->plan;
    array_resize(choices, 0);
    choices_under(plan, root, choices);
    for (guint i = 0; i < choices->len && !plan->overflowed; i++) {
        struct choice choice = choices->at[i];
        const struct site *site = &plan->sites[choice.site];
        if (site->callee == NONE)
            continue;
        struct price price = choice_price(plan, &choice, BODY_ORIGINAL);
        int64_t cost = go->cost[choice.callee];
        int64_t budget = budget_at(go, root, plan->instances[site->instance].function, site->call);
        enum reason reason = (double)cost <= go->param[BUDGET] ? REASON_CHEAP : REASON_HOT;
        if (choice_repeats(plan, &choice))
            reason = REASON_RECURSIVE;
        else if (cost > budget)
            reason = REASON_TOO_COSTLY;
        struct decision decision = choice_decision(plan, &choice, price, reason);
        decision.cost = cost;
        decision.threshold = budget + 1;
        uint32_t instance = plan_take(plan, decision, BODY_ORIGINAL);
        if (instance != NONE)
            choices_under(plan, instance, choices);
    }
}

/*
 * Returns the call graph's edges. An indirect call is reported as a self-edge, which does not affect the
 * order.
 */
static uint32_t follow(void *data, uint32_t id, uint32_t call)
{
    const struct function *function = plan_facts(((const struct go *)data)->plan, id);
    if (call == function->call_count)
        return NONE;
    return function->body[call].callee == NONE ? id : function->body[call].callee;
}

static void complete(void *data, Uint32Array *members)
{
    struct go *go = data;
    for (guint i = 0; i < members->len; i++)
        go->cost[members->at[i]] = cost_of(go, members->at[i]);
    array_append(go->order, members->at, members->len);
}

static bool run(const struct policy_job *job, struct error *err G_GNUC_UNUSED)
{
    struct plan *plan = job->plan;
    const double *param = job->param;
    uint32_t count = plan->graph->program->function_count;
    g_autofree bool *hot = g_new0(bool, plan->site_count + 1);
    g_autofree int64_t *cost = g_new0(int64_t, count + 1);
    g_autoptr(Uint32Array) order = array_new(Uint32Array);
    g_autoptr(ChoiceArray) choices = array_new(ChoiceArray);
    struct go go = {plan, param, hot, cost, order};
    find_hot_calls(&go);
    components_visit(&(struct digraph){count, follow, complete, &go});
    /* The order changes no verdict. Callers go first, so that no work goes into bodies that then die. */
    for (guint i = order->len; i-- > 0;) {
        uint32_t f = order->at[i];
        if (plan->functions[f].live && plan_can_change(plan, f))
            inline_into(&go, f, choices);
    }
    return true;
}

const struct policy policy_go = {
    .name = "go",
    .summary = "Go's PGO inliner: a cost budget for each callee, raised at the calls that make 99% of all",
    .params = params,
    .param_count = PARAM_COUNT,
    .run = run,
    .ignores_cgscc = true,
};
