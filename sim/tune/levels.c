#include "sim/tune/levels.h"

#include "inliner/plan/directives.h"
#include "inliner/plan/levels.h"

double levels_for_the_rest(struct level_shares shares)
{
    if (shares.speed >= 1)
        return PARAM_AUTO;
    return shares.size >= 1 ? OPTIMIZE_FOR_SIZE : OPTIMIZE_FOR_MINSIZE;
}

bool levels_need_a_list(struct level_shares shares)
{
    return shares.speed < 1 && (shares.speed > 0 || (shares.size > 0 && shares.size < 1));
}

struct stake {
    uint32_t function;
    double cost, per_byte;
};
DEFINE_ARRAY(StakeArray, struct stake);

static int highest_first(const void *a, const void *b)
{
    return COMPARE(((const struct stake *)b)->per_byte, ((const struct stake *)a)->per_byte);
}

/* Of struct stake. What a function executes beyond its fixed work is all that another level could save. */
static StakeArray *rank(const struct runner *runner, enum cost cost, double *all)
{
    StakeArray *ranked = array_new(StakeArray);
    for (uint32_t f = 0; f < runner->testbed->program->function_count; f++) {
        if (runner->pipeline->functions[f].samples <= 0 || !runner->pipeline->functions[f].linked ||
            !plan_can_name(runner->plan, f))
            continue;
        double overhead = model_overhead_cost(&runner->testbed->model, cost, &runner->overhead[f]);
        struct stake stake = {f, overhead, overhead / MAX(runner_function_bytes(runner, f), 1)};
        array_push(ranked, stake);
        *all += overhead;
    }
    array_sort(ranked, highest_first);
    return ranked;
}

/* How many of the first functions it takes to hold this much of the cost. */
static guint count_holding(const StakeArray *ranked, double cost)
{
    guint count = 0;
    double held = 0;
    while (count < ranked->len && held < cost)
        held += ranked->at[count++].cost;
    return count;
}

void levels_list(const struct runner *runner, enum cost cost, struct level_shares shares,
                 DirectiveArray *directives)
{
    double all = 0, listed = shares.size < 1 ? MAX(shares.speed, shares.size) : shares.speed;
    g_autoptr(StakeArray) ranked = rank(runner, cost, &all);
    directives_add(directives, level_key(runner->plan, NONE),
                   level_directive((enum optimize_for)levels_for_the_rest(shares)));
    guint for_speed = count_holding(ranked, shares.speed * all);
    /* Statics of one name share a level, and the last directive for it counts, so the busiest must come last.
     */
    for (guint i = count_holding(ranked, listed * all); i-- > 0;)
        directives_add(directives, level_key(runner->plan, ranked->at[i].function),
                       i < for_speed ? DIRECTIVE_SPEED : DIRECTIVE_SIZE);
    directives_normalize(directives);
}
