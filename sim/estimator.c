#include "sim/estimator.h"

static bool is_indirect(const struct site *site)
{
    return site->callee == NONE || site->is_promotion;
}

double price_of_call(const struct model *model, enum cost cost, const struct plan *plan, uint32_t site,
                     uint32_t callee)
{
    const double *weights = model->weights.costs[cost].overhead;
    return weights[plan->sites[site].trivial ? OVERHEAD_TRIVIAL_CALLS : OVERHEAD_CALLS] +
           (plan_facts(plan, callee)->simplified_stack_bytes ? weights[OVERHEAD_LOCALS] : 0) +
           (is_indirect(&plan->sites[site]) ? weights[OVERHEAD_INDIRECT] : 0);
}

struct delta price_of_inlining(const struct model *model, enum cost cost, const struct plan *plan,
                               const struct choice *choice)
{
    const struct site *site = &plan->sites[choice->site];
    double saved = choice->count * price_of_call(model, cost, plan, choice->site, choice->callee);
    /* A trivial call's bytes are already in its caller's measured size. */
    if (site->trivial)
        return (struct delta){0, -saved};
    uint32_t root = plan_root(plan, choice->site);
    struct code copy =
        code_of_function(plan, choice->callee, choice->variant, root,
                         choice->count > (double)plan->rules.size_count ? CODE_IS_WARM : CODE_IS_COLD);
    copy.parts[CODE_PROMOTED] = is_indirect(site) ? 1 : 0;
    struct code whole = code_of_function(plan, root, NULL, root, CODE_IS_COLD);
    code_add(&whole, &copy);
    code_crowd(&copy, &whole);
    return (struct delta){model_function_bytes(model, &copy), 0 - saved};
}

struct delta price_at_level(const struct model *model, enum cost cost, const struct pipeline *pipeline,
                            uint32_t function, enum optimize_for level)
{
    struct code code = code_of_body(pipeline, pipeline_linked_body(pipeline, function), level, NULL);
    struct overhead overhead = overhead_of(pipeline, function, &code, level, true);
    return (struct delta){model_body_bytes(model, &code), model_overhead_cost(model, cost, &overhead)};
}

static bool estimate_build(void *data, struct estimate *estimate, struct error *err)
{
    struct runner *runner = data;
    if (!runner_finish(runner, err))
        return false;
    *estimate = (struct estimate){runner->totals.text_bytes, runner->totals.instructions};
    return true;
}

static struct estimate estimate_move(void *data, const struct choice *choice)
{
    const struct runner *runner = data;
    const struct model *model = &runner->testbed->model;
    /* Any build for speed inlines a trivial call anyway, so this changes nothing. */
    if (runner->plan->sites[choice->site].trivial)
        return (struct estimate){0, 0};
    struct delta delta = price_of_inlining(model, COST_INSTRUCTIONS, runner->plan, choice);
    double all = MAX(model_cost(model, COST_INSTRUCTIONS, &runner->testbed->baseline), 1);
    return (struct estimate){delta.bytes * model->size_scale, delta.cost / all};
}

static double estimate_body(void *data, uint32_t function)
{
    const struct runner *runner = data;
    bool ran = runner->plan->graph->functions[function].hottest_block > 0;
    const struct code code =
        code_of_function(runner->plan, function, NULL, function, ran ? CODE_IS_WARM : CODE_IS_UNKNOWN);
    return model_function_bytes(&runner->testbed->model, &code) * runner->testbed->model.size_scale;
}

struct estimator estimator_of(const struct runner *runner)
{
    return (struct estimator){(void *)runner, estimate_build, estimate_move, estimate_body};
}
