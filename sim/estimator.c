#include "sim/estimator.h"

#include "sim/delta.h"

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
    /* No build for speed makes a trivial call. */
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
