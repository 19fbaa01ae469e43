#include "inliner/tree/call.h"

uint32_t symbol_in_scope(const struct graph *graph, enum plan_scope scope, uint32_t root, uint32_t name)
{
    uint32_t own = graph_symbol(graph, graph_facts(graph, root)->module, name);
    if (scope == PLAN_MODULES)
        return own;
    /* Of several statics of one name, a module means its own. */
    bool local = own != NONE && graph_facts(graph, own)->linkage == LINKAGE_LOCAL;
    uint32_t found = local || graph->home[name] == NONE ? own : graph->home[name];
    return scope == PLAN_BUILD && found != NONE ? graph->functions[found].body : found;
}

static uint32_t callee_in_scope(const struct graph *graph, enum plan_scope scope, uint32_t function,
                                const struct step *step)
{
    const struct graph_function *callee = &graph->functions[step->callee];
    if (scope == PLAN_BUILD)
        return callee->body;
    if (scope == PLAN_PROGRAM)
        return callee->aliased              ? step->callee
               : callee->definition == NONE ? callee->body
                                            : callee->definition;
    /* A variant names its callees as the module that it was priced for does. */
    const struct function *facts = graph_facts(graph, function);
    if (facts->body[step->call].callee != NONE)
        return facts->body[step->call].callee;
    if (graph_facts(graph, step->callee)->module == facts->module)
        return step->callee;
    return callee->own_name == NONE ? NONE : graph_symbol(graph, facts->module, callee->own_name);
}

struct step step_in_scope(const struct graph *graph, enum plan_scope scope, uint32_t function,
                          const struct step *step)
{
    struct step result = *step;
    if (step->callee == NONE || (scope == PLAN_MODULES && graph->program->module_count == 1))
        return result;
    result.callee = callee_in_scope(graph, scope, function, step);
    if (result.callee == NONE || graph->functions[step->callee].in_other_binary)
        result.variant = NONE;
    else if (result.callee != step->callee &&
             graph_facts(graph, result.callee)->owner != graph_facts(graph, step->callee)->owner)
        result.variant = 0;
    return result;
}

struct call_copy call_open(const struct graph *graph, enum plan_scope scope, uint32_t function,
                           const struct step *step, const struct call_copy *above)
{
    const struct step resolved = step_in_scope(graph, scope, function, step);
    const struct call *facts = &graph_facts(graph, function)->calls[step->call];
    struct call_copy call = {
        .variant = step_variant(graph->program, &resolved),
        .call = step->call,
        .callee = resolved.callee,
        .state = SITE_OPEN,
        .distribution_factor = (uint8_t)facts->distribution_factor,
        .invoke = step->invoke,
        .dead_end = step->dead_end || (above && above->dead_end && step->block == above->variant->exit_block),
        .trivial = facts->trivial,
        .dropped = facts->dropped,
        .aliased = step->callee != NONE && graph->functions[step->callee].aliased,
    };
    if (above && above->distribution_factor < 100)
        call.distribution_factor = (uint8_t)((float)call.distribution_factor / 100 *
                                             ((float)above->distribution_factor / 100) * 100);
    return call;
}

struct call_copy call_promoted(const struct graph *graph, const struct call_copy *indirect, uint32_t target)
{
    const struct function *callee = graph_facts(graph, target);
    return (struct call_copy){.variant = &callee->variants[indirect->invoke ? callee->invoked : 0],
                              .call = indirect->call,
                              .callee = target,
                              .state = SITE_OPEN,
                              .distribution_factor = indirect->distribution_factor,
                              .invoke = indirect->invoke,
                              .is_promotion = true};
}

const struct variant *call_fed_variant(const struct graph *graph, enum plan_scope scope, uint32_t function,
                                       const struct variant *variant, const struct feed *feed, bool inlined)
{
    struct step step = *variant_step(graph_facts(graph, function), variant, feed->call);
    step.variant = inlined ? feed->variant : step.variant;
    step = step_in_scope(graph, scope, function, &step);
    return step_variant(graph->program, &step);
}
