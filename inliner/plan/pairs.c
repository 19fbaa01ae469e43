#include "inliner/plan/pairs.h"

struct instance_pair {
    uint32_t own, other;
};
DEFINE_ARRAY(InstancePairArray, struct instance_pair);

static bool have_same_calls(const struct plan *plan, const struct plan *other, struct instance_pair pair)
{
    return pair.other != NONE &&
           plan->instances[pair.own].call_count == other->instances[pair.other].call_count;
}

void plan_walk_pair(const struct plan *plan, uint32_t instance, const struct plan *other,
                    uint32_t other_instance, pair_visitor *visit, void *data)
{
    g_auto(InstancePairArray) pending = {0};
    array_push(&pending, (struct instance_pair){instance, other_instance});
    while (pending.len) {
        const struct instance_pair pair = array_pop(&pending);
        if (!have_same_calls(plan, other, pair))
            continue;
        const struct instance own = plan->instances[pair.own];
        for (uint32_t call = own.first_site; call < own.first_site + own.call_count; call++) {
            for (uint32_t site = call; site != NONE; site = plan->sites[site].promoted) {
                uint32_t below = visit(data, site, pair.other);
                if (below != NONE && plan->sites[site].state == SITE_INLINED)
                    array_push(&pending, (struct instance_pair){plan->sites[site].inlined, below});
            }
        }
    }
}

uint32_t plan_site_for_symbol(const struct plan *plan, uint32_t instance, uint32_t call, uint32_t callee)
{
    uint32_t site = plan->instances[instance].first_site + call;
    FOR_EACH_PROMOTION (direct, plan, &plan->sites[site])
        if (graph_same_symbol(plan->graph, plan->sites[direct].callee, callee))
            return direct;
    return site;
}

uint32_t plan_counterpart(const struct plan *plan, const struct plan *other, const uint32_t *counterparts,
                          uint32_t index, uint32_t callee)
{
    const struct site *site = &plan->sites[index];
    if (callee == NONE ||
        !have_same_calls(plan, other, (struct instance_pair){site->instance, counterparts[site->instance]}))
        return NONE;
    uint32_t same = other->scope == PLAN_BUILD ? plan->graph->functions[callee].body : callee;
    return plan_site_in(other, counterparts[site->instance], site->call, same);
}

/* An instance comes after the one that holds it. */
void plan_find_counterparts(const struct plan *plan, const struct plan *other, uint32_t *counterparts)
{
    FOR_EACH_INLINED (i, plan) {
        const struct instance *instance = &plan->instances[i];
        uint32_t site = plan_counterpart(plan, other, counterparts, instance->site, instance->function);
        bool inlined = site != NONE && other->sites[site].state == SITE_INLINED &&
                       graph_same_symbol(plan->graph, other->sites[site].callee, instance->function);
        counterparts[i] = inlined ? other->sites[site].inlined : NONE;
    }
}
