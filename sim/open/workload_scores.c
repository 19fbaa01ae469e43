#include "sim/open/workload_scores.h"

#include "sim/open/open.h"

static double cost_on(const struct testbed *other, const struct runner *runner, bool profiled, enum cost cost)
{
    size_t count = other->program->function_count;
    g_autofree struct code *code = g_new(struct code, count);
    g_autofree struct overhead *overhead = g_new(struct overhead, count);
    pipeline_count_calls_in(runner->pipeline, other->graph);
    struct terms terms = terms_of(runner->pipeline, profiled, code, overhead);
    pipeline_count_calls_in(runner->pipeline, runner->pipeline->graph);
    terms.work = other->graph->work;
    return model_cost(&other->model, cost, &terms);
}

bool workload_scorer_open(struct workload_scorer *scorer, struct testbed *testbed, const struct study *study,
                          struct error *err)
{
    *scorer = (struct workload_scorer){.workloads = &study->workloads};
    g_autoptr(Runner) usual = runner_new(testbed);
    usual->detail = DETAIL_TOTALS;
    if (!runner_run(usual, &testbed->usual_setting, err))
        return false;
    for (unsigned i = 0; i < study->workloads.len; i++) {
        g_autofree char *name = workload_profile_name(&study->workloads.at[i]),
                        *path = study_path(study, name);
        g_autoptr(GPtrArray) repeated =
            warnings_new(); /* The study's own profile has given the same warnings. */
        struct testbed *other = scorer->testbeds[i] = testbed_open_sibling(testbed, path, repeated, err);
        if (!other)
            return false;
        g_clear_pointer(&other->default_run, runner_free);
        model_weigh_library(&other->model, study->workloads.at[i].library_share, &other->baseline);
        for (enum cost cost = 0; cost < COSTS; cost++)
            scorer->usual[i][cost] = cost_on(other, usual, true, cost);
    }
    return true;
}

void workload_scorer_clear(struct workload_scorer *scorer)
{
    for (unsigned i = 0; i < MOST_WORKLOADS; i++)
        testbed_free(scorer->testbeds[i]);
}

double workload_change(const struct workload_scorer *scorer, unsigned workload, const struct runner *runner,
                       bool profiled, enum cost cost)
{
    const struct testbed *other = scorer->testbeds[workload];
    double usual = scorer->usual[workload][cost];
    return usual > 0 ? pow(cost_on(other, runner, profiled, cost) / usual, other->model.cost_gains[cost]) - 1
                     : 0;
}
