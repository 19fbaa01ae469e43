#include "inliner/stepper/features.h"

#include "inliner/plan/choices.h"

const char *const feature_names[FEATURE_COUNT] = {
    [INLINESIM_CALL_COUNT] = "call_count",
    [INLINESIM_COST] = "cost",
    [INLINESIM_GROWTH] = "growth",
    [INLINESIM_DEPTH] = "depth",
    [INLINESIM_CALLER_SIZE] = "caller_size",
    [INLINESIM_CALLER_FIRST_SIZE] = "caller_first_size",
    [INLINESIM_CALLER_ENTRIES] = "caller_entries",
    [INLINESIM_CALLEE_SIZE] = "callee_size",
    [INLINESIM_CALLEE_ENTRIES] = "callee_entries",
    [INLINESIM_CALLEE_CALLS] = "callee_calls",
    [INLINESIM_CALLEE_CALLERS] = "callee_callers",
    [INLINESIM_CALLEE_RAN] = "callee_ran",
    [INLINESIM_ARGUMENTS] = "arguments",
    [INLINESIM_IS_HOT] = "is_hot",
    [INLINESIM_IS_INDIRECT] = "is_indirect",
    [INLINESIM_IS_RECURSIVE] = "is_recursive",
    [INLINESIM_CALLEE_REMOVABLE] = "callee_removable",
    [INLINESIM_CALLEE_HINTED] = "callee_hinted",
    [INLINESIM_ALWAYS] = "always",
    [INLINESIM_NEVER] = "never",
    [INLINESIM_LOOP_DEPTH] = "loop_depth",
    [INLINESIM_CONSTANT_ARGUMENTS] = "constant_arguments",
    [INLINESIM_LINE] = "line",
    [INLINESIM_COLUMN] = "column",
    [INLINESIM_MOVE_BYTES] = "move_bytes",
    [INLINESIM_MOVE_INSTRUCTIONS] = "move_instructions",
    [INLINESIM_CALLEE_BYTES] = "callee_bytes",
};

struct function_features *function_features_of(const struct graph *graph)
{
    const struct program *program = graph->program;
    const struct profile *profile = graph->profile;
    struct function_features *all = g_new0(struct function_features, program->function_count + 1);
    g_autofree double *entries = g_new0(double, profile->name_count + 1);
    for (uint32_t c = 1; c < profile->context_count; c++)
        entries[profile->contexts[c].name] += (double)profile->contexts[c].entry;
    for (uint32_t f = 0; f < program->function_count; f++) {
        const struct function *function = &program->functions[f];
        all[f].entries = graph->functions[f].own_name == NONE ? 0 : entries[graph->functions[f].own_name];
        for (uint32_t i = 0; i < function->call_count && graph->functions[f].live; i++) {
            uint32_t callee = function->body[i].callee;
            if (callee != NONE && graph->functions[callee].definition != NONE)
                all[graph->functions[callee].definition].callers++;
        }
    }
    for (uint32_t f = 0; f < program->function_count; f++)
        if (graph->functions[f].definition != NONE)
            all[f].callers = all[graph->functions[f].definition].callers;
    return all;
}

static double of_body(const struct feature_source *source, const struct decision *decision,
                      enum inlinesim_feature feature)
{
    const struct plan *plan = source->plan;
    const struct estimator *estimator = source->estimator;
    const struct site *site = &plan->sites[decision->site];
    const struct function *callee = plan_facts(plan, decision->callee);
    bool promoted = site->is_promotion || site->callee == NONE;
    const struct variant *variant = site->variant;
    if (site->callee == NONE && function_defined(callee))
        variant = &callee->variants[site->invoke ? callee->invoked : 0];
    if (!variant)
        return feature == INLINESIM_NEVER ? 1 : NAN;
    const struct choice choice = {decision->site, decision->callee, variant,
                                  .count = (double)decision->count};
    switch (feature) {
    case INLINESIM_MOVE_BYTES:
        return round(estimator->move(estimator->data, &choice).bytes);
    case INLINESIM_MOVE_INSTRUCTIONS:
        return estimator->move(estimator->data, &choice).instructions;
    case INLINESIM_CALLEE_BYTES:
        return round(estimator->body_bytes(estimator->data, decision->callee));
    case INLINESIM_COST:
        return variant->cost;
    case INLINESIM_GROWTH:
        return (double)(variant->growth +
                        (promoted ? promotion_growth(plan_call(plan, decision->site), site->invoke) : 0));
    case INLINESIM_CALLEE_SIZE:
        return callee->size;
    case INLINESIM_CALLEE_CALLS:
        return callee->call_count;
    case INLINESIM_CALLEE_RAN:
        return round(plan->graph->functions[decision->callee].ran * 1e4) / 1e4;
    case INLINESIM_CALLEE_HINTED:
        return (callee->flags & FUNCTION_INLINE_HINT) != 0;
    case INLINESIM_ALWAYS:
        return variant->verdict == VERDICT_ALWAYS;
    default:
        return variant->verdict == VERDICT_NEVER || callee->flags & FUNCTION_NO_DEBUG_INFO;
    }
}

static double of_callee(const struct feature_source *source, const struct decision *decision,
                        enum inlinesim_feature feature)
{
    const struct plan *plan = source->plan;
    const struct function_features *functions = source->functions;
    uint32_t body = plan->graph->functions[decision->callee].definition;
    switch (feature) {
    case INLINESIM_CALLEE_ENTRIES:
        return functions[decision->callee].entries;
    case INLINESIM_CALLEE_CALLERS:
        return functions[decision->callee].callers;
    case INLINESIM_IS_RECURSIVE:
        return choice_repeats(plan, &(struct choice){.site = decision->site, .callee = decision->callee});
    case INLINESIM_CALLEE_REMOVABLE:
        return body != NONE && !plan->graph->functions[body].pinned;
    default:
        return of_body(source, decision, feature);
    }
}

static double known(uint32_t figure, uint32_t unknown)
{
    return figure == unknown ? (double)NAN : figure;
}

static double loop_depth(const struct plan *plan, uint32_t site)
{
    double depth = 0;
    for (; site != NONE; site = plan->instances[plan->sites[site].instance].site)
        depth += known(plan_call(plan, site)->loop_depth, NONE);
    return depth;
}

double feature_value(const struct feature_source *source, const struct decision *decision,
                     enum inlinesim_feature feature)
{
    const struct plan *plan = source->plan;
    const struct function_features *functions = source->functions;
    const struct call *call = plan_call(plan, decision->site);
    const struct instance *instance = &plan->instances[plan->sites[decision->site].instance];
    switch (feature) {
    case INLINESIM_CALL_COUNT:
        return (double)decision->count;
    case INLINESIM_DEPTH:
        return instance->depth + 1;
    case INLINESIM_CALLER_SIZE:
        return (double)decision->size;
    case INLINESIM_CALLER_FIRST_SIZE:
        return plan_facts(plan, instance->root)->size;
    case INLINESIM_CALLER_ENTRIES:
        return functions[instance->root].entries;
    case INLINESIM_ARGUMENTS:
        return call->arguments;
    case INLINESIM_LOOP_DEPTH:
        return loop_depth(plan, decision->site);
    case INLINESIM_CONSTANT_ARGUMENTS:
        return call->loop_depth != NONE ? call->constants : (double)NAN;
    case INLINESIM_LINE:
        return known(call->place.line, 0);
    case INLINESIM_COLUMN:
        return known(call->place.column, 0);
    case INLINESIM_IS_HOT:
        return decision->count >= MAX(plan->rules.hot_count, 1);
    case INLINESIM_IS_INDIRECT:
        return call->kind == CALL_INDIRECT;
    default:
        return decision->callee == NONE ? NAN : of_callee(source, decision, feature);
    }
}
