/* LLVM's module inliner (ModuleInliner.cpp, InlineOrder.cpp and InlineCost.cpp). */
#include "inliner/plan/queue.h"
#include "inliner/policy.h"

enum { PRIORITY, SAVINGS_MULTIPLIER, SIZE_ALLOWANCE, PARAM_COUNT };
enum { BY_SIZE, BY_COST, BY_COST_BENEFIT };

static const char *const priority_words[] = {
    [BY_SIZE] = "size", [BY_COST] = "cost", [BY_COST_BENEFIT] = "cost-benefit", NULL};

static const struct param params[PARAM_COUNT] = {
    [PRIORITY] = {"priority", PARAM_WORD, BY_SIZE, 0, BY_COST_BENEFIT,
                  "what goes first; cost-benefit also judges hot calls by that analysis",
                  .words = priority_words},
    [SAVINGS_MULTIPLIER] = {"savings-multiplier", PARAM_INTEGER, 8, 0, INT32_MAX,
                            .help =
                                "cost-benefit accepts if savings times this reach size times the hot count"},
    [SIZE_ALLOWANCE] = {"size-allowance", PARAM_INTEGER, 100, 0, INT32_MAX,
                        .help = "cost-benefit does not count this much of a callee's cost"},
};

struct module_inliner {
    struct plan *plan;
    const double *param;
    const bool *sampled;
};

static bool is_hot(const struct module_inliner *inliner, const struct choice *choice)
{
    return choice->count >= (double)MAX(inliner->plan->rules.hot_count, 1);
}

static int64_t plain_cost(struct price price)
{
    return price.cost + (price.last_call ? COST_LAST_CALL_BONUS : 0);
}

static bool analysed(const struct module_inliner *inliner, const struct choice *choice, struct price price)
{
    return (int)inliner->param[PRIORITY] == BY_COST_BENEFIT && price.verdict == VERDICT_BY_COST &&
           is_hot(inliner, choice) && !inliner->plan->sites[choice->site].dead_end;
}

/* Facts have no counts for what folds, so it is taken to run once in each call. */
static double savings_for_size(const struct module_inliner *inliner, const struct choice *choice,
                               struct price price)
{
    const struct plan *plan = inliner->plan;
    double ran = plan->graph->functions[choice->callee].ran;
    double folded =
        MAX(plan_facts(plan, choice->callee)->variants[0].cost - (double)choice->variant->cost, 0);
    double savings = ((folded * ran) + call_cost(plan_call(plan, choice->site)->arguments)) * choice->count;
    double size = ((double)plain_cost(price) * ran) - inliner->param[SIZE_ALLOWANCE];
    return savings / (price.last_call ? 1 : MAX(size, 1));
}

static struct rank rank(void *data, const struct choice *choice, struct price price)
{
    const struct module_inliner *inliner = data;
    if ((int)inliner->param[PRIORITY] == BY_SIZE)
        return (struct rank){0, (double)inliner->plan->functions[choice->callee].size};
    if (price.verdict != VERDICT_BY_COST)
        return price.verdict == VERDICT_ALWAYS ? (struct rank){0, -INFINITY} : (struct rank){2, INFINITY};
    if ((int)inliner->param[PRIORITY] == BY_COST || plain_cost(price) < 0)
        return (struct rank){0, (double)price.cost};
    return analysed(inliner, choice, price) ? (struct rank){1, -savings_for_size(inliner, choice, price)}
                                            : (struct rank){2, (double)price.cost};
}

/* A cold call gets none of the bonuses, and so its cost is without that for the last call. */
static void set_threshold(const struct module_inliner *inliner, const struct choice *choice,
                          struct price price, struct decision *decision)
{
    const struct plan *plan = inliner->plan;
    const struct rules *rules = &plan->rules;
    int64_t threshold = rules_integer(rules, P_INLINE_THRESHOLD);
    bool cold = inliner->sampled[plan_root(plan, choice->site)] && !is_hot(inliner, choice) &&
                choice->count <= (double)rules->cold_count;
    if (plan_facts(plan, choice->callee)->flags & FUNCTION_INLINE_HINT ||
        plan->functions[choice->callee].entries >= (double)MAX(rules->hot_count, 1))
        threshold = MAX(threshold, rules_integer(rules, P_HINT_THRESHOLD));
    if (is_hot(inliner, choice))
        threshold = rules_integer(rules, P_HOT_CALLSITE_THRESHOLD);
    if (cold)
        threshold = MIN(threshold, rules_integer(rules, P_COLD_CALLSITE_THRESHOLD));
    else if (choice->variant->straight)
        threshold += threshold / 2;
    decision->threshold = plan->sites[choice->site].dead_end ? 0 : threshold;
    decision->cost = cold ? plain_cost(price) : price.cost;
}

static void judge(void *data, const struct choice *choice, struct price price, struct decision *decision)
{
    const struct module_inliner *inliner = data;
    if (price.verdict == VERDICT_ALWAYS) {
        decision->reason = REASON_ALWAYS;
    } else if (analysed(inliner, choice, price)) {
        double savings = savings_for_size(inliner, choice, price) * inliner->param[SAVINGS_MULTIPLIER];
        decision->reason = savings >= (double)inliner->plan->rules.hot_count ? REASON_PAYS : REASON_LOW_GAIN;
    } else {
        set_threshold(inliner, choice, price, decision);
        if (decision->cost >= MAX(decision->threshold, 1))
            decision->reason = REASON_TOO_COSTLY;
        else if (decision->cost < plain_cost(price))
            decision->reason = REASON_LAST_CALL;
        else
            decision->reason = is_hot(inliner, choice) ? REASON_HOT : REASON_CHEAP;
    }
}

static void run(struct plan *plan, const double *param)
{
    g_autofree bool *sampled = plan_sampled_functions(plan);
    queue_run(plan, &(struct queue_rules){rank, judge, .promotes = false},
              &(struct module_inliner){plan, param, sampled});
}

const struct policy policy_module = {
    .name = "module",
    .summary = "LLVM's module inliner: one queue of all direct calls, by size, cost or cost-benefit",
    .params = params,
    .param_count = PARAM_COUNT,
    .run = run,
};
