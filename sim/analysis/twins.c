#include "sim/analysis/twins.h"

#include "callgraph/support/pair_map.h"

const struct site *twin_site(const struct twins *twins, enum lto_step step, uint32_t index, uint32_t callee)
{
    const struct plan *plan = twins->runner->plan, *built = twins->runner->pipeline->plan;
    uint32_t instance = twins->instances[step][plan->sites[index].instance];
    if (instance == NONE || callee == NONE)
        return NULL;
    uint32_t body = plan->graph->functions[callee].body;
    const struct site *site = &built->sites[plan_site_in(built, instance, plan->sites[index].call, body)];
    /* A plan for the whole program names the copy that the linker keeps, and a module calls its own. */
    return graph_same_symbol(plan->graph, site->callee, body) ? site : NULL;
}

static void find_step(struct twins *twins, enum lto_step step)
{
    const struct plan *plan = twins->runner->plan, *built = twins->runner->pipeline->plan;
    const StartedTreeArray *trees = twins->runner->pipeline->trees;
    g_autoptr(GHashTable) roots = pair_map_new();
    for (guint i = 0; i < trees->len; i++) {
        const struct started_tree *tree = &trees->at[i];
        if (tree->step == step)
            pair_map_set(roots, tree->function, tree->module, tree->instance);
    }
    uint32_t *instances = twins->instances[step] = g_new(uint32_t, plan->instance_count + 1);
    bool one_module = step == AT_LINK && plan->rules.build.lto == LTO_FULL;
    for (uint32_t f = 0; f < plan->graph->program->function_count; f++)
        instances[f] = plan_facts(plan, f)->variants
                           ? pair_map_get(roots, plan->graph->functions[f].body,
                                          one_module ? NONE : plan_facts(plan, f)->module)
                           : NONE;
    FOR_EACH_INLINED (i, plan) {
        const struct site *site =
            twin_site(twins, step, plan->instances[i].site, plan->instances[i].function);
        bool alike = site && site->state == SITE_INLINED &&
                     plan_facts(built, site->callee)->call_count ==
                         plan_facts(plan, plan->instances[i].function)->call_count;
        instances[i] = alike ? site->inlined : NONE;
    }
}

struct twins twins_find(const struct runner *runner)
{
    struct twins twins = {.runner = runner};
    find_step(&twins, AT_COMPILE);
    find_step(&twins, AT_LINK);
    return twins;
}

void twins_clear(struct twins *twins)
{
    g_free(twins->instances[AT_COMPILE]);
    g_free(twins->instances[AT_LINK]);
}

uint32_t site_for_symbol(const struct plan *plan, uint32_t instance, uint32_t call, uint32_t callee)
{
    uint32_t site = plan->instances[instance].first_site + call;
    FOR_EACH_PROMOTION (direct, plan, &plan->sites[site])
        if (graph_same_symbol(plan->graph, plan->sites[direct].callee, callee))
            return direct;
    return site;
}
