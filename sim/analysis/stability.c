#include "sim/analysis/stability.h"

#include "callgraph/profile/resample.h"
#include "sim/analysis/frames.h"

#include <gsl/gsl_rng.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>

/*
 * Collects the runs' inlinings. Until keep_flips() runs, `stability->flips` has every inlining that was seen,
 * with the number of resamples that made it.
 */
struct collector {
    struct stability *stability;
    GHashTable *numbers; /* from a chain of calls to its place in `flips` */
};

static void add_inlining(struct stability *stability, const struct plan *plan, uint32_t instance,
                         bool original)
{
    uint32_t site = plan->instances[instance].site;
    const char *callee = callee_name(plan, plan->instances[instance].function);
    g_autofree char *context = site_context(plan, site, callee);
    struct unsteady flip = {g_string_chunk_insert(stability->strings, context),
                            plan_facts(plan, plan_root(plan, site))->name,
                            callee,
                            count_from_real(plan->sites[site].weight),
                            original,
                            0};
    array_push(stability->flips, flip);
}

/* Counts a plan's inlinings. It skips those in dead functions, which make no difference to the program. */
static void enter_plan(struct collector *collector, const struct plan *plan, bool original)
{
    UnsteadyArray *flips = collector->stability->flips;
    g_autofree uint32_t *numbers = g_new0(uint32_t, plan->instance_count + 1);
    FOR_EACH_INLINED (i, plan) {
        const struct instance *instance = &plan->instances[i];
        const struct site *site = &plan->sites[instance->site];
        if (!plan->functions[instance->root].live)
            continue;
        const uint32_t chain[] = {instance->root, numbers[site->instance], site->call, site->callee};
        g_autoptr(GBytes) key = g_bytes_new(chain, sizeof chain);
        numbers[i] = GPOINTER_TO_UINT(g_hash_table_lookup(collector->numbers, key));
        if (!numbers[i]) {
            add_inlining(collector->stability, plan, i, original);
            numbers[i] = flips->len;
            g_hash_table_insert(collector->numbers, g_steal_pointer(&key), GUINT_TO_POINTER(numbers[i]));
        }
        if (!original)
            flips->at[numbers[i] - 1].flips++;
    }
}

static int most_calls_moved_first(const void *left, const void *right)
{
    const struct unsteady *a = left, *b = right;
    return COMPARE((double)b->count * b->flips, (double)a->count * a->flips);
}

static void keep_flips(struct stability *stability)
{
    struct unsteady *all = stability->flips->at;
    guint kept = 0;
    for (guint i = 0; i < stability->flips->len; i++) {
        all[i].flips = all[i].inlined ? stability->resamples - all[i].flips : all[i].flips;
        stability->steady += !all[i].flips;
        if (all[i].flips)
            all[kept++] = all[i];
    }
    array_sort(array_resize(stability->flips, kept), most_calls_moved_first);
}

static uint32_t *make_seeds(struct stability_options options)
{
    uint32_t *seeds = g_new(uint32_t, options.resamples);
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(random, options.seed);
    for (unsigned i = 0; i < options.resamples; i++)
        seeds[i] = (uint32_t)gsl_rng_get(random);
    gsl_rng_free(random);
    return seeds;
}

static bool run_resamples(struct collector *collector, const struct testbed *testbed,
                          const struct setting *setting, struct stability_options options, struct error *err)
{
    g_autofree uint32_t *seeds = make_seeds(options);
    bool ok = true;
    meter_start(testbed->meter, METER_RUNS, options.resamples);
#pragma omp parallel for ordered schedule(dynamic)                                                           \
    num_threads((int)(options.jobs ? options.jobs : g_get_num_processors()))
    for (unsigned i = 0; i < options.resamples; i++) {
        struct error failure;
        struct profile *profile = profile_resample(testbed->profile, seeds[i], options.clump, &failure);
        struct testbed *sibling = profile ? testbed_sibling(testbed, profile, &failure) : NULL;
        struct runner *runner = sibling ? runner_new(sibling) : NULL;
        bool done = sibling && runner_run(runner, setting, &failure);
#pragma omp ordered
        if (done) {
            collector->stability->resampled[i] = runner->totals;
            enter_plan(collector, runner->plan, false);
        } else if (ok) {
            ok = false;
            *err = failure;
        }
        runner_free(runner);
        testbed_free(sibling);
        meter_step(testbed->meter);
    }
    return ok;
}

struct stability *stability_measure(struct testbed *testbed, const struct setting *setting,
                                    struct stability_options options, struct error *err)
{
    g_autoptr(Runner) runner = runner_new(testbed);
    if (!runner_run(runner, setting, err))
        return NULL;
    g_autoptr(Stability) stability = g_new(struct stability, 1);
    *stability = (struct stability){
        options.resamples,        runner->totals,          g_new(struct totals, options.resamples), 0,
        array_new(UnsteadyArray), g_string_chunk_new(4096)};
    g_autoptr(GHashTable) numbers =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    struct collector collector = {stability, numbers};
    enter_plan(&collector, runner->plan, true);
    if (!run_resamples(&collector, testbed, setting, options, err))
        return NULL;
    keep_flips(stability);
    return g_steal_pointer(&stability);
}

void stability_drop_flips(struct stability *stability)
{
    g_clear_pointer(&stability->flips, array_unref);
    g_clear_pointer(&stability->strings, g_string_chunk_free);
}

void stability_free(struct stability *stability)
{
    if (!stability)
        return;
    g_free(stability->resampled);
    stability_drop_flips(stability);
    g_free(stability);
}

struct interval stability_interval(const struct stability *stability, const struct figure *figure,
                                   double confidence)
{
    size_t count = stability->resamples;
    g_autofree double *values = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = figure_value(figure, &stability->resampled[i]);
    return interval_of(values, count, confidence);
}

struct interval interval_of(double *values, size_t count, double confidence)
{
    gsl_sort(values, 1, count);
    return (struct interval){gsl_stats_mean(values, 1, count), gsl_stats_sd(values, 1, count),
                             gsl_stats_quantile_from_sorted_data(values, 1, count, (1 - confidence) / 2),
                             gsl_stats_quantile_from_sorted_data(values, 1, count, (1 + confidence) / 2)};
}
