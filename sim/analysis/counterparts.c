#include "sim/analysis/counterparts.h"

#include "callgraph/support/pair_map.h"
#include "inliner/plan/pairs.h"

const struct site *counterpart_site(const struct counterparts *counterparts, enum lto_step step,
                                    uint32_t index, uint32_t callee)
{
    const struct plan *built = counterparts->built;
    uint32_t site = plan_counterpart(counterparts->plan, built, counterparts->instances[step], index, callee);
    /*
     * Compare symbols: a whole-program plan names the copy that the linker keeps, but a module calls its own
     * copy.
     */
    return site != NONE && graph_same_symbol(built->graph, built->sites[site].callee, callee)
               ? &built->sites[site]
               : NULL;
}

static uint32_t *find_step(const struct plan *plan, const struct expansion *expansion, enum lto_step step)
{
    g_autoptr(GHashTable) roots = pair_map_new();
    for (uint32_t i = 0; i < expansion->trees->len; i++) {
        const struct started_tree *tree = &expansion->trees->at[i];
        if (tree->step == step)
            pair_map_set(roots, tree->function, tree->module, tree->instance);
    }
    uint32_t *instances = g_new(uint32_t, plan->instance_count + 1);
    bool one_module = step == AT_LINK && plan->rules.build.lto == LTO_FULL;
    for (uint32_t f = 0; f < plan->graph->program->function_count; f++)
        instances[f] = plan_facts(plan, f)->variants
                           ? pair_map_get(roots, plan->graph->functions[f].body,
                                          one_module ? NONE : plan_facts(plan, f)->module)
                           : NONE;
    plan_find_counterparts(plan, expansion->plan, instances);
    return instances;
}

struct counterparts counterparts_find(const struct runner *runner)
{
    const struct expansion *expansion = pipeline_expand(runner->pipeline);
    return (struct counterparts){
        runner->plan,
        expansion->plan,
        {find_step(runner->plan, expansion, AT_COMPILE), find_step(runner->plan, expansion, AT_LINK)}};
}

void counterparts_clear(struct counterparts *counterparts)
{
    g_free(counterparts->instances[AT_COMPILE]);
    g_free(counterparts->instances[AT_LINK]);
}
