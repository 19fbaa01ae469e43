#include "sim/outcomes.h"

#include "sim/analysis/frames.h"
#include "sim/pair_map.h"

#include <string.h>

const char *inliner_word(enum inliner inliner)
{
    static const char *const names[] = {
        [BY_NEITHER] = "called", [BY_CLEANUP] = "cleanup", [BY_POLICY] = "policy"};
    return names[inliner];
}

struct builder {
    struct outcomes *outcomes;
    const struct plan *plan;
    GArray *all;
    GHashTable *decided, *late; /* by site and callee */
    GHashTable *targets;        /* by site and name */
};

static uint32_t add(struct builder *builder, uint32_t site, uint32_t callee, const char *name)
{
    struct outcome outcome = {site, callee, name, NONE, .reason = REASON_NO_CONTEXT};
    g_array_append_val(builder->all, outcome);
    return builder->all->len - 1;
}

static uint32_t target_of(struct builder *builder, uint32_t site, uint32_t name)
{
    const struct plan *plan = builder->plan;
    uint32_t index = pair_map_get(builder->targets, site, name);
    if (index != NONE)
        return index;
    uint32_t callee = name == NONE
                          ? NONE
                          : graph_symbol(plan->graph, plan_facts(plan, plan_root(plan, site))->module, name);
    index = add(builder, site, callee,
                callee == NONE && name != NONE ? plan->graph->profile->names[name].text
                                               : callee_name(plan, callee));
    pair_map_set(builder->targets, site, name, index);
    return index;
}

static void add_site(struct builder *builder, uint32_t index)
{
    const struct plan *plan = builder->plan;
    const struct site *site = &plan->sites[index];
    const struct flow *flows = plan->graph->flows;
    uint32_t whole = site->callee != NONE || site->flows == NONE
                         ? add(builder, index, site->callee, callee_name(plan, site->callee))
                         : NONE;
    for (uint32_t f = site->flows; f != NONE; f = plan->links[f].next) {
        builder->outcomes->of_flow[f] = whole != NONE ? whole : target_of(builder, index, flows[f].name);
        struct outcome *outcome = &ELEMENTS(builder->all, struct outcome)[builder->outcomes->of_flow[f]];
        outcome->weight += flows[f].weight;
        if (outcome->flow == NONE || flows[f].weight > flows[outcome->flow].weight)
            outcome->flow = f;
        if (flow_has_context(plan->graph, f))
            outcome->reason = REASON_NOT_CHOSEN;
    }
    if (whole != NONE)
        ELEMENTS(builder->all, struct outcome)[whole].weight = site->weight;
}

/* A policy that gives up on an indirect call names one target, and means all that are left. */
static enum reason reason_of_unweighed(const struct plan *plan, const struct outcome *outcome)
{
    const struct site *site = &plan->sites[outcome->site];
    bool has_context = outcome->reason != REASON_NO_CONTEXT;
    if (site->state == SITE_INLINED)
        return REASON_CHOSEN;
    if (site->callee == NONE && site->decision != NONE && has_context) {
        enum reason last = ELEMENTS(plan->decisions, struct decision)[site->decision].reason;
        if (last == REASON_SIZE_LIMIT || last == REASON_MINOR_TARGET || last == REASON_DISABLED)
            return last;
        if (outcome->callee == NONE)
            return REASON_NO_DEFINITION;
    }
    return reason_untried(plan, outcome->site, outcome->weight, has_context);
}

static void judge(const struct builder *builder, struct outcome *outcome)
{
    const struct plan *plan = builder->plan;
    bool inlined = plan->sites[outcome->site].state == SITE_INLINED;
    uint32_t decided = pair_map_get(builder->decided, outcome->site, outcome->callee);
    uint32_t late = pair_map_get(builder->late, outcome->site, outcome->callee);
    if (decided != NONE && ELEMENTS(plan->decisions, struct decision)[decided].inlined == inlined)
        outcome->decision = &ELEMENTS(plan->decisions, struct decision)[decided];
    if (late != NONE)
        outcome->late = &ELEMENTS(builder->outcomes->runner->cleanup->decisions, struct late_decision)[late];
    outcome->reason = outcome->decision ? outcome->decision->reason : reason_of_unweighed(plan, outcome);
    outcome->inliner = outcome->late && outcome->late->inlined ? BY_CLEANUP : BY_NEITHER;
    if (inlined)
        outcome->inliner = BY_POLICY;
}

static void index_decisions(struct builder *builder)
{
    const GArray *early = builder->plan->decisions, *late = builder->outcomes->runner->cleanup->decisions;
    for (guint i = 0; i < early->len; i++) {
        const struct decision *decision = &ELEMENTS(early, struct decision)[i];
        pair_map_set(builder->decided, decision->site, decision->callee, i);
    }
    for (guint i = 0; i < late->len; i++) {
        const struct late_decision *decision = &ELEMENTS(late, struct late_decision)[i];
        if (!decision->exposed)
            pair_map_set(builder->late, decision->site, decision->callee, i);
    }
}

static uint32_t *all_none(uint32_t count)
{
    return memset(g_new(uint32_t, count + 1), 0xff, count * sizeof(uint32_t));
}

struct outcomes *outcomes_new(const struct runner *runner)
{
    const struct plan *plan = runner->plan;
    const struct graph *graph = plan->graph;
    struct outcomes *outcomes = g_new(struct outcomes, 1);
    *outcomes = (struct outcomes){runner, .of_flow = all_none(graph->flow_count),
                                  .flow_into = all_none(graph->profile->context_count)};
    for (uint32_t f = 0; f < graph->flow_count; f++)
        if (graph->flows[f].child != NONE)
            outcomes->flow_into[graph->flows[f].child] = f;

    g_autoptr(GHashTable) decided = pair_map_new();
    g_autoptr(GHashTable) late = pair_map_new();
    g_autoptr(GHashTable) targets = pair_map_new();
    struct builder builder = {outcomes, plan, ARRAY_OF(struct outcome), decided, late, targets};
    index_decisions(&builder);
    for (uint32_t site = 0; site < plan->site_count; site++)
        if (plan->sites[site].state != SITE_FOLDED)
            add_site(&builder, site);
    outcomes->count = builder.all->len;
    outcomes->all = (struct outcome *)(void *)g_array_free(builder.all, FALSE);
    for (uint32_t i = 0; i < outcomes->count; i++)
        judge(&builder, &outcomes->all[i]);
    return outcomes;
}

void outcomes_free(struct outcomes *outcomes)
{
    if (!outcomes)
        return;
    g_free(outcomes->all);
    g_free(outcomes->of_flow);
    g_free(outcomes->flow_into);
    g_free(outcomes);
}
