#include "sim/by_call/trees.h"

uint32_t trees_root(const struct trees *trees, uint32_t function)
{
    const struct pipeline *pipeline = trees->runner->pipeline;
    uint32_t symbol = pipeline_symbol(pipeline, function);
    return symbol == NONE || !pipeline->functions[symbol].linked ? NONE : expanded_root(pipeline, symbol);
}

static void add_tree(struct trees *trees, uint32_t function, double factor)
{
    const struct runner *runner = trees->runner;
    const struct object_body *body =
        pipeline_body(runner->pipeline, runner->pipeline->functions[function].body);
    guint first = trees->instances->len;
    plan_list_instances(trees->plan, trees_root(trees, function), trees->instances);
    for (guint i = trees->instances->len; i-- > first;) {
        uint32_t instance = trees->instances->at[i];
        struct code code = code_of_instance(runner->pipeline, body, plan_call_above(trees->plan, instance),
                                            pipeline_level(runner->pipeline, body->function));
        code_crowd(&code, &runner->code[function]);
        trees->own[instance] = (float)(model_function_bytes(&runner->testbed->model, &code) * factor);
        trees->below[instance] += trees->own[instance];
        if (i > first)
            trees->below[trees_parent(trees, instance)] += trees->below[instance];
    }
}

struct trees trees_of(const struct runner *runner)
{
    struct plan *plan = expanded_plan(runner->pipeline);
    struct trees trees = {runner, plan, array_new(Uint32Array), g_new0(float, plan->instance_count + 1),
                          g_new0(float, plan->instance_count + 1)};
    const struct model *model = &runner->testbed->model;
    double scale =
        (runner->totals.text_bytes - model->foreign_bytes) / MAX(model_bytes(model, &runner->terms), 1);
    for (uint32_t f = 0; f < runner->testbed->program->function_count; f++)
        if (runner->pipeline->functions[f].linked)
            add_tree(&trees, f, scale);
    return trees;
}

void trees_clear(struct trees *trees)
{
    array_unref(trees->instances);
    g_free(trees->own);
    g_free(trees->below);
}
