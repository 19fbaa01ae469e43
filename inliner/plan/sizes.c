/*
 * Tracks the size of the whole program. A function is dead, and does not count, once no live function calls
 * it. It becomes live again if a later inlining exposes a call to it.
 */
#include "inliner/plan/parts.h"

void sizes_grow(struct plan *plan, uint32_t function, int64_t growth)
{
    plan->functions[function].size += growth;
    plan->size += plan->functions[function].live ? growth : 0;
}

/* Updates the callee's number of callers. Returns the callee if that makes it live or dead, and else NONE. */
static uint32_t count_caller(struct plan *plan, uint32_t site, int change)
{
    uint32_t callee = plan->sites[site].callee;
    uint32_t id = callee == NONE ? NONE : plan->graph->functions[callee].definition;
    if (id == NONE)
        return NONE;
    struct plan_function *function = &plan->functions[id];
    function->callers += (uint32_t)change;
    bool live = function->callers || plan->graph->functions[id].pinned;
    if (live == function->live)
        return NONE;
    function->live = live;
    plan->size += live ? function->size : -function->size;
    return id;
}

void sizes_count_call(struct plan *plan, uint32_t site, int change)
{
    uint32_t callee = plan->sites[site].callee, root = plan_root(plan, site);
    if (callee == NONE)
        return;
    plan->functions[callee].uses += (uint32_t)change;
    plan->functions[root].self_calls += callee == root ? (uint32_t)change : 0;
    uint32_t changed = plan->functions[root].live ? count_caller(plan, site, change) : NONE;
    if (changed == NONE)
        return;
    plan_list_sites(plan, changed, plan->work->dying);
    while (plan->work->dying->len) {
        changed = count_caller(plan, array_pop(plan->work->dying), change);
        if (changed != NONE)
            plan_list_sites(plan, changed, plan->work->dying);
    }
}
