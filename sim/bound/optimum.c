#include "sim/bound/optimum.h"

#include "inliner/plan/choices.h"

/* A frame of the backtracking search: every plan with this choice is tried before those without it. */
struct taken {
    struct checkpoint checkpoint;
    uint32_t choice, choices;
};
DEFINE_ARRAY(TakenArray, struct taken);

struct search {
    struct plan *plan;
    uint32_t max_depth;
    ChoiceArray *choices;
    TakenArray *taken;
    GHashTable *best; /* from a growth to the struct bound_point with most calls */
};

static void note_plan(struct search *search)
{
    const struct plan *plan = search->plan;
    void *key = GSIZE_TO_POINTER((gsize)plan->size);
    double growth =
        plan->initial_size ? ((double)plan->size / (double)plan->initial_size) - 1 : (double)plan->size;
    struct bound_point point = {growth, round(plan_live_calls_removed(plan))};
    const struct bound_point *known = g_hash_table_lookup(search->best, key);
    if (!known || known->calls < point.calls)
        g_hash_table_insert(search->best, key, g_memdup2(&point, sizeof point));
}

static bool legal(const struct search *search, uint32_t index)
{
    struct plan *plan = search->plan;
    const struct choice *choice = &search->choices->at[index];
    return plan->instances[plan->sites[choice->site].instance].depth < search->max_depth &&
           choice_price(plan, choice, BODY_ORIGINAL).verdict != VERDICT_NEVER;
}

/* Tries each plan once, as an ascending sequence of choices. Gives whether it tried them all. */
static bool try_plans(struct search *search)
{
    struct plan *plan = search->plan;
    note_plan(search);
    for (uint32_t next = 0, plans = 1; next < search->choices->len || search->taken->len; next++) {
        if (next == search->choices->len) {
            struct taken taken = array_pop(search->taken);
            plan_rollback(plan, taken.checkpoint);
            array_resize(search->choices, taken.choices);
            next = taken.choice;
        } else if (legal(search, next)) {
            struct taken taken = {plan_checkpoint(plan), next, search->choices->len};
            uint32_t instance = choice_inline(plan, &search->choices->at[next], BODY_ORIGINAL);
            if (++plans > OPTIMUM_PLAN_LIMIT || instance == NONE)
                return false;
            array_push(search->taken, taken);
            choices_under(plan, instance, search->choices);
            note_plan(search);
        }
    }
    return true;
}

/*
 * Any subset of the program's own calls is a plan, so their number alone can show that there are too many
 * plans.
 */
static bool may_be_small(const struct search *search)
{
    uint64_t plans = 1;
    for (uint32_t i = 0; i < search->choices->len && plans <= OPTIMUM_PLAN_LIMIT; i++)
        plans *= legal(search, i) ? 2 : 1;
    return plans <= OPTIMUM_PLAN_LIMIT;
}

static int smallest_first(const void *a, const void *b)
{
    return COMPARE(((const struct bound_point *)a)->ir_growth, ((const struct bound_point *)b)->ir_growth);
}

static BoundPointArray *frontier_of(GHashTable *best)
{
    BoundPointArray *points = array_new(BoundPointArray);
    GHashTableIter each;
    g_hash_table_iter_init(&each, best);
    for (void *point = NULL; g_hash_table_iter_next(&each, NULL, &point);)
        array_push(points, *(struct bound_point *)point);
    array_sort(points, smallest_first);
    struct bound_point *all = points->at;
    guint kept = 1;
    for (guint i = 1; i < points->len; i++)
        if (all[i].calls > all[kept - 1].calls)
            all[kept++] = all[i];
    return array_resize(points, kept);
}

BoundPointArray *optimum_frontier(struct runner *runner, uint32_t max_depth, struct error *err)
{
    struct plan *plan = runner->plan;
    g_autoptr(ChoiceArray) choices = array_new(ChoiceArray);
    g_autoptr(TakenArray) taken = array_new(TakenArray);
    g_autoptr(GHashTable) best = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct search search = {plan, max_depth, choices, taken, best};
    struct checkpoint empty = plan_checkpoint(plan);
    choices_in_program(plan, choices);
    bool done = may_be_small(&search) && try_plans(&search);
    plan_rollback(plan, empty);
    if (done)
        return frontier_of(best);
    error_format(err, NULL, 0, "the program has over %d plans of depth %u, too many for the exact optimum",
                 OPTIMUM_PLAN_LIMIT, max_depth);
    return NULL;
}

double optimum_at(const BoundPointArray *frontier, double ir_growth)
{
    double calls = NAN;
    for (guint i = 0; i < frontier->len; i++)
        if (frontier->at[i].ir_growth <= ir_growth + 1e-12)
            calls = frontier->at[i].calls;
    return calls;
}
