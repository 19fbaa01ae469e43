#include "sim/analysis/attribution.h"

static struct runner *run_without_profile(struct testbed *testbed)
{
    const struct setting usual = setting_default(&policy_llvm);
    struct runner *runner = runner_new(testbed);
    runner_start(runner, &usual);
    cleanup_run(runner->cleanup, runner->plan, CLEANUP_NO_PROFILE);
    runner->terms = testbed->baseline;
    runner_estimate(runner);
    return runner;
}

static int most_bytes_first(const void *a, const void *b)
{
    const struct function_growth *x = a, *y = b;
    return COMPARE(y->bytes - y->bytes_before, x->bytes - x->bytes_before);
}

GArray *growth_by_function(const struct runner *runner)
{
    const struct plan *plan = runner->plan;
    uint32_t count = plan->graph->program->function_count;
    g_autoptr(Runner) baseline = run_without_profile(runner->testbed);
    g_autofree double *inlined = g_new0(double, count + 1);
    for (uint32_t i = count; i < plan->instance_count; i++)
        inlined[plan->instances[i].root]++;

    GArray *list = ARRAY_OF(struct function_growth);
    for (uint32_t f = 0; f < count; f++) {
        struct function_growth growth = {f, runner_function_bytes(baseline, f),
                                         runner_function_bytes(runner, f), inlined[f]};
        if (growth.bytes_before > 0 || growth.bytes > 0)
            g_array_append_val(list, growth);
    }
    g_array_sort(list, most_bytes_first);
    return list;
}

static int most_ir_first(const void *a, const void *b)
{
    return COMPARE(((const struct callee_growth *)b)->ir_growth,
                   ((const struct callee_growth *)a)->ir_growth);
}

GArray *growth_by_callee(const struct plan *plan)
{
    uint32_t count = plan->graph->program->function_count;
    g_autofree struct callee_growth *all = g_new0(struct callee_growth, count + 1);
    for (uint32_t i = count; i < plan->instance_count; i++) {
        const struct instance *instance = &plan->instances[i];
        const struct site *site = &plan->sites[instance->site];
        if (!plan->functions[instance->root].live)
            continue;
        /* Each module has its own copy of an inline function, and the reader thinks of them as one. */
        uint32_t kept = plan->graph->functions[instance->function].definition;
        struct callee_growth *growth = &all[kept == NONE ? instance->function : kept];
        growth->copies++;
        growth->ir_growth += site->variant ? site->variant->growth : 0;
        growth->calls_removed += site->weight;
    }
    GArray *list = ARRAY_OF(struct callee_growth);
    for (uint32_t f = 0; f < count; f++) {
        all[f].function = f;
        if (all[f].copies > 0)
            g_array_append_val(list, all[f]);
    }
    g_array_sort(list, most_ir_first);
    return list;
}
