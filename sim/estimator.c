#include "sim/estimator.h"

#include "inliner/plan/choices.h"

static bool estimate_build(void *data, struct estimate *estimate, struct error *err)
{
    struct runner *runner = data;
    if (!runner_finish(runner, err))
        return false;
    *estimate = (struct estimate){runner->totals.text_bytes, runner->totals.instructions};
    return true;
}

static double bytes_of(const struct runner *runner, const struct code *code)
{
    return model_function_bytes(&runner->testbed->model, code) * runner->testbed->model.size_scale;
}

static struct estimate estimate_move(void *data, const struct choice *choice)
{
    const struct runner *runner = data;
    const struct plan *plan = runner->plan;
    const struct model *model = &runner->testbed->model;
    const struct site *site = &plan->sites[choice->site];
    /* The caller's bytes hold a trivial call already, and no build makes it. */
    if (site->trivial)
        return (struct estimate){0, 0};
    uint32_t root = plan_root(plan, choice->site);
    bool indirect = site->callee == NONE || site->is_promotion;
    struct code copy =
        code_of_function(plan, choice->callee, choice->variant, root,
                         choice->count > (double)plan->rules.size_count ? CODE_IS_WARM : CODE_IS_COLD);
    copy.parts[CODE_PROMOTED] = indirect ? 1 : 0;
    struct code whole = code_of_function(plan, root, NULL, root, CODE_IS_COLD);
    code_add(&whole, &copy);
    code_crowd(&copy, &whole);
    double call = model_call_cost(model, COST_INSTRUCTIONS, plan_facts(plan, choice->callee));
    if (indirect)
        call += model->weights.costs[COST_INSTRUCTIONS].overhead[OVERHEAD_INDIRECT];
    double all = MAX(model_cost(model, COST_INSTRUCTIONS, &runner->testbed->baseline), 1);
    return (struct estimate){bytes_of(runner, &copy), 0 - (choice->count * call / all)};
}

static double estimate_body(void *data, uint32_t function)
{
    const struct runner *runner = data;
    bool ran = runner->plan->graph->functions[function].hottest_block > 0;
    const struct code code =
        code_of_function(runner->plan, function, NULL, function, ran ? CODE_IS_WARM : CODE_IS_UNKNOWN);
    return bytes_of(runner, &code);
}

struct estimator estimator_of(const struct runner *runner)
{
    return (struct estimator){(void *)runner, estimate_build, estimate_move, estimate_body};
}
