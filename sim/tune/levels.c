#include "sim/tune/levels.h"

#include "inliner/plan/levels.h"
#include "inliner/plan/orders.h"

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

static int highest_first(const void *a, const void *b)
{
    return COMPARE(((const struct stake *)b)->per_byte, ((const struct stake *)a)->per_byte);
}

/* Of struct stake. What a function executes beyond its fixed work is all that another level could save. */
static GArray *rank(const struct runner *runner, enum cost cost, double *all)
{
    GArray *ranked = ARRAY_OF(struct stake);
    for (uint32_t f = 0; f < runner->testbed->program->function_count; f++) {
        if (runner->pipeline->functions[f].samples <= 0 || !runner->pipeline->functions[f].linked ||
            !plan_can_name(runner->plan, f))
            continue;
        double overhead = model_overhead_cost(&runner->testbed->model, cost, &runner->overhead[f]);
        struct stake stake = {f, overhead, overhead / MAX(runner_function_bytes(runner, f), 1)};
        g_array_append_val(ranked, stake);
        *all += overhead;
    }
    g_array_sort(ranked, highest_first);
    return ranked;
}

void levels_list(const struct runner *runner, enum cost cost, struct level_shares shares, GArray *orders)
{
    double all = 0, before = 0, listed = shares.size < 1 ? MAX(shares.speed, shares.size) : shares.speed;
    g_autoptr(GArray) ranked = rank(runner, cost, &all);
    orders_add(orders, level_key(runner->plan, NONE),
               level_order((enum optimize_for)levels_for_the_rest(shares)));
    guint first = orders->len;
    for (guint i = 0; i < ranked->len && before < listed * all; i++) {
        const struct stake *stake = &ELEMENTS(ranked, struct stake)[i];
        orders_add(orders, level_key(runner->plan, stake->function),
                   before < shares.speed * all ? ORDER_SPEED : ORDER_SIZE);
        before += stake->cost;
    }
    /* Statics of one name share a level, and the last order for it counts, so the busiest must come last. */
    struct order *added = ELEMENTS(orders, struct order);
    for (guint i = first, j = orders->len; i + 1 < j; i++, j--) {
        struct order swapped = added[i];
        added[i] = added[j - 1];
        added[j - 1] = swapped;
    }
    orders_settle(orders);
}
