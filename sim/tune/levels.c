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

struct function_cost {
    uint32_t function;
    double cost, per_byte;
};
DEFINE_ARRAY(FunctionCostArray, struct function_cost);

static int highest_first(const void *a, const void *b)
{
    return COMPARE(((const struct function_cost *)b)->per_byte, ((const struct function_cost *)a)->per_byte);
}

/*
 * Ranks the functions that ran by their overhead for each byte. The overhead is what a function executes
 * beyond its fixed work, and so is the most that another level could save.
 */
static FunctionCostArray *rank(const struct runner *runner, enum cost cost, double *all)
{
    FunctionCostArray *ranked = array_new(FunctionCostArray);
    for (uint32_t f = 0; f < runner->testbed->program->function_count; f++) {
        if (runner->pipeline->functions[f].samples <= 0 || !runner->pipeline->functions[f].linked ||
            !plan_can_name(runner->plan, f))
            continue;
        double overhead = model_overhead_cost(&runner->testbed->model, cost, &runner->overhead[f]);
        array_push(ranked,
                   (struct function_cost){f, overhead, overhead / MAX(runner_function_bytes(runner, f), 1)});
        *all += overhead;
    }
    array_sort(ranked, highest_first);
    return ranked;
}

/* How many of the first functions it takes to hold this much of the cost. */
static guint count_holding(const FunctionCostArray *ranked, double cost)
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
    g_autoptr(FunctionCostArray) ranked = rank(runner, cost, &all);
    directives_add(directives, level_key(runner->plan, NONE),
                   level_directive((enum optimize_for)levels_for_the_rest(shares)));
    guint for_speed = count_holding(ranked, shares.speed * all);
    /*
     * Statics of one name share a level, and the last directive for it counts, so the busiest must come last.
     */
    for (guint i = count_holding(ranked, listed * all); i-- > 0;)
        directives_add(directives, level_key(runner->plan, ranked->at[i].function),
                       i < for_speed ? DIRECTIVE_SPEED : DIRECTIVE_SIZE);
    directives_normalize(directives);
}
