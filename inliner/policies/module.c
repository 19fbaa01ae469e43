/* LLVM's module inliner (ModuleInliner.cpp, InlineOrder.cpp and InlineCost.cpp). */
#include "inliner/cgscc/threshold.h"
#include "inliner/plan/levels.h"
#include "inliner/policies/queue.h"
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
                                "cost-benefit accepts if savings times this reach size times the hot count",
                            TUNED(ALWAYS, 1, 64, .weight = 0.3)},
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

/*
 * Returns the cost-benefit ratio. The facts do not say how often the folded instructions run, so they are
 * assumed to run once for each call.
 */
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

/* Sets the decision's threshold and cost. A cold call gets no bonuses, not even the last-call bonus. */
static void set_threshold(const struct module_inliner *inliner, const struct choice *choice,
                          struct price price, struct decision *decision)
{
    const struct plan *plan = inliner->plan;
    uint32_t caller = plan_root(plan, choice->site);
    union call_traits traits =
        call_traits_of(flags_at_level(plan_facts(plan, caller), plan_level(plan, caller)),
                       plan_facts(plan, choice->callee)->flags);
    traits.dead_end = plan->sites[choice->site].dead_end;
    traits.hot = is_hot(inliner, choice);
    traits.cold = inliner->sampled[caller] && choice->count <= (double)plan->rules.cold_count;
    traits.callee_hot = plan->functions[choice->callee].entries >= (double)MAX(plan->rules.hot_count, 1);
    traits.single_block = choice->variant->single_block;
    traits.vector_bonus = (uint16_t)choice->variant->vector_bonus;
    struct threshold threshold = cgscc_threshold(&plan->rules, traits);
    decision->threshold = threshold.value;
    decision->cost = threshold.bonuses ? price.cost : plain_cost(price);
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
        if (decision->cost >= decision->threshold)
            decision->reason = REASON_TOO_COSTLY;
        else if (decision->cost < plain_cost(price))
            decision->reason = REASON_LAST_CALL;
        else
            decision->reason = is_hot(inliner, choice) ? REASON_HOT : REASON_CHEAP;
    }
}

static bool run(const struct policy_job *job, struct error *err G_GNUC_UNUSED)
{
    struct plan *plan = job->plan;
    const double *param = job->param;
    g_autofree bool *sampled = plan_sampled_functions(plan);
    queue_run(plan, &(struct queue_rules){rank, judge, .promotes = false},
              &(struct module_inliner){plan, param, sampled});
    return true;
}

const struct policy policy_module = {
    .name = "module",
    .summary = "LLVM's module inliner: one queue of all direct calls, by size, cost or cost-benefit",
    .params = params,
    .param_count = PARAM_COUNT,
    .run = run,
};
