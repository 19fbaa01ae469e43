#include "sim/analysis/attribution.h"

/* Returns 0 for a copy that is smaller than the call that it replaces. */
static double instance_bytes(const struct runner *runner, uint32_t function, uint32_t instance)
{
    const struct pipeline *pipeline = runner->pipeline;
    const struct object_body *body = pipeline_body(pipeline, pipeline->functions[function].body);
    struct code code = code_of_instance(pipeline, body, plan_call_above(expanded_plan(pipeline), instance),
                                        pipeline_level(pipeline, body->function));
    code_crowd(&code, &runner->code[function]);
    return MAX(model_function_bytes(&runner->testbed->model, &code), 0);
}

/*
 * Divides a function's bytes among its instances. What a copy smaller than its call saves is taken from the
 * others in proportion. A trivial call's bytes go to its caller, whose measured size includes them.
 */
static void share_bytes(const struct runner *runner, uint32_t function, double *shares,
                        Uint32Array *instances)
{
    const struct pipeline *pipeline = runner->pipeline;
    uint32_t root = expanded_root(pipeline, function);
    plan_list_instances(expanded_plan(pipeline), root, array_resize(instances, 0));
    const uint32_t *all = instances->at;
    double bytes = runner_function_bytes(runner, function), whole = 0;
    for (guint i = 0; i < instances->len; i++) {
        shares[all[i]] = instance_bytes(runner, function, all[i]);
        whole += shares[all[i]];
    }
    for (guint i = 0; whole > 0 && i < instances->len; i++)
        shares[all[i]] = bytes * shares[all[i]] / whole;
    if (whole <= 0)
        shares[root] = bytes;
}

double *bytes_by_instance(const struct runner *runner)
{
    double *shares = g_new0(double, expanded_plan(runner->pipeline)->instance_count + 1);
    g_autoptr(Uint32Array) instances = array_new(Uint32Array);
    for (uint32_t f = 0; f < runner->testbed->program->function_count; f++)
        if (runner->pipeline->functions[f].linked)
            share_bytes(runner, f, shares, instances);
    return shares;
}

struct callee_share *callee_shares(const struct runner *runner)
{
    const struct pipeline *pipeline = runner->pipeline;
    uint32_t count = runner->plan->graph->program->function_count;
    struct callee_share *shares = g_new0(struct callee_share, count + 1);
    g_autofree double *bytes = bytes_by_instance(runner);
    for (uint32_t i = 0; i < expanded_plan(pipeline)->instance_count; i++) {
        uint32_t written_in = expanded_plan(pipeline)->instances[i].function;
        uint32_t symbol = bytes[i] != 0 ? pipeline_symbol(pipeline, written_in) : NONE;
        shares[symbol == NONE ? written_in : symbol].text_bytes += bytes[i];
    }
    for (uint32_t f = 0; f <= count; f++)
        shares[f].calls = runner->pipeline->functions[f].called;
    return shares;
}

static int most_bytes_first(const void *a, const void *b)
{
    const struct function_growth *x = a, *y = b;
    return COMPARE(y->bytes - y->bytes_before, x->bytes - x->bytes_before);
}

FunctionGrowthArray *growth_by_function(const struct runner *runner)
{
    const struct plan *plan = runner->plan;
    uint32_t count = plan->graph->program->function_count;
    g_autoptr(Runner) baseline = runner_new(runner->testbed);
    struct error ignored; /* This run has already succeeded once, for the testbed. */
    runner_run_baseline(baseline, &runner->testbed->usual_setting, &ignored);
    g_autofree double *inlined = g_new0(double, count + 1);
    FOR_EACH_INLINED (i, plan)
        inlined[plan->instances[i].root]++;

    FunctionGrowthArray *list = array_new(FunctionGrowthArray);
    for (uint32_t f = 0; f < count; f++) {
        struct function_growth growth = {f, runner_function_bytes(baseline, f),
                                         runner_function_bytes(runner, f), inlined[f]};
        if (growth.bytes_before > 0 || growth.bytes > 0)
            array_push(list, growth);
    }
    array_sort(list, most_bytes_first);
    return list;
}

static int most_ir_first(const void *a, const void *b)
{
    return COMPARE(((const struct callee_growth *)b)->ir_growth,
                   ((const struct callee_growth *)a)->ir_growth);
}

CalleeGrowthArray *growth_by_callee(const struct plan *plan)
{
    uint32_t count = plan->graph->program->function_count;
    g_autofree struct callee_growth *all = g_new0(struct callee_growth, count + 1);
    FOR_EACH_INLINED (i, plan) {
        const struct instance *instance = &plan->instances[i];
        const struct site *site = &plan->sites[instance->site];
        if (!plan->functions[instance->root].live)
            continue;
        /* Count every module's copy of an inline function as one function, as a reader would. */
        uint32_t kept = plan->graph->functions[instance->function].definition;
        struct callee_growth *growth = &all[kept == NONE ? instance->function : kept];
        growth->copies++;
        growth->ir_growth += site->variant ? site->variant->growth : 0;
        growth->calls_removed += site->weight;
    }
    CalleeGrowthArray *list = array_new(CalleeGrowthArray);
    for (uint32_t f = 0; f < count; f++) {
        all[f].function = f;
        if (all[f].copies > 0)
            array_push(list, all[f]);
    }
    array_sort(list, most_ir_first);
    return list;
}
