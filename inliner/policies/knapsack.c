/* Greedy by calls removed for each instruction added (Arnold, Fink, Sarkar and Sweeney, Dynamo 2000). */
#include "inliner/policies/queue.h"
#include "inliner/policy.h"

/* The growth that the paper's abstract reports; it names no default. */
enum { USUAL_BLOAT = 10 };

static struct rank rank(void *data G_GNUC_UNUSED, const struct choice *choice, struct price price)
{
    return price.growth <= 0 ? (struct rank){0, -choice->count}
                             : (struct rank){1, -choice->count / (double)price.growth};
}

static void judge(void *data G_GNUC_UNUSED, const struct choice *choice, struct price price G_GNUC_UNUSED,
                  struct decision *decision)
{
    decision->reason = choice->count > 0 ? REASON_PAYS : REASON_COLD;
}

static bool run(const struct policy_job *job, struct error *err G_GNUC_UNUSED)
{
    struct plan *plan = job->plan;
    if (isinf(plan->rules.values[P_MAX_BLOAT]))
        plan->rules.values[P_MAX_BLOAT] = USUAL_BLOAT;
    queue_run(plan, &(struct queue_rules){rank, judge, .promotes = true}, NULL);
    return true;
}

const struct policy policy_knapsack = {
    .name = "knapsack",
    .summary = "greedy: most calls removed for each instruction first, until max-bloat (10) is spent",
    .run = run,
    .ignores_cgscc = true,
};
