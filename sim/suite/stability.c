#include "sim/suite/stability.h"

struct job {
    struct suite_stability *stability;
    struct stability_options options;
};

static bool measure_study(void *data, const struct visit *visit, struct error *err)
{
    const struct job *job = data;
    struct suite *suite = job->stability->suite;
    struct stability_options options = job->options;
    options.jobs = visit->jobs;
    if (!visit_run(visit, suite, inputs_setting(visit->inputs, 0), err))
        return false;
    for (guint i = 0; i < suite->settings->len; i++) {
        size_t index = ((size_t)visit->study * suite->settings->len) + i;
        struct stability *cell =
            stability_measure(visit->testbed, inputs_setting(visit->inputs, i), options, err);
        if (!cell)
            return false;
        job->stability->cells[index] = cell;
        job->stability->flipping[index] = cell->flips->len;
        stability_drop_flips(cell);
    }
    return true;
}

struct suite_stability *suite_stability_measure(const struct members *members, const struct inputs *common,
                                                struct stability_options options, struct error *err)
{
    guint settings = common->settings->len;
    size_t cells = (size_t)members->paths->len * settings;
    g_autoptr(SuiteStability) stability = g_new(struct suite_stability, 1);
    *stability = (struct suite_stability){
        suite_new(members->paths, suite_names_of(inputs_setting(common, 0), settings), settings > 1),
        g_new0(struct stability *, cells), g_new0(unsigned, cells)};
    struct job job = {stability, options};
    const struct visitor visitor = {(size_t)options.resamples * settings, measure_study, .data = &job};
    return members_visit(members, &visitor, err) ? g_steal_pointer(&stability) : NULL;
}

static size_t cell_count(const struct suite *suite)
{
    return (size_t)suite->studies->len * suite->settings->len;
}

void suite_stability_free(struct suite_stability *stability)
{
    if (!stability)
        return;
    for (size_t i = 0; i < cell_count(stability->suite); i++)
        stability_free(stability->cells[i]);
    g_free((void *)stability->cells);
    g_free(stability->flipping);
    suite_free(stability->suite);
    g_free(stability);
}

struct interval suite_stability_interval(const struct suite_stability *stability, size_t setting,
                                         enum measure measure, double confidence)
{
    unsigned resamples = stability->cells[0]->resamples;
    struct suite drawn = *stability->suite;
    g_autofree struct totals *totals = drawn.totals = g_new(struct totals, cell_count(&drawn));
    g_autofree double *means = g_new(double, resamples);
    for (unsigned r = 0; r < resamples; r++) {
        for (size_t i = 0; i < cell_count(&drawn); i++)
            totals[i] = stability->cells[i]->resampled[r];
        means[r] = suite_score(&drawn, setting, measure, NONE).mean;
    }
    return interval_of(means, resamples, confidence);
}
