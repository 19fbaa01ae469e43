#include "sim/sweep/overview.h"

#include "sim/analysis/attribution.h"
#include "sim/batch.h"
#include "sim/bound/bound.h"

#include <string.h>

const char *const series_names[] = {[SERIES_COMPARED] = "compared",
                                    [SERIES_GRID] = "grid",
                                    [SERIES_BUDGET] = "budget",
                                    [SERIES_THRIFTY] = "thrifty"};

static const int bound_steps = 200;

static const struct policy *const usual_policies[] = {&policy_none, &policy_replay, &policy_priority,
                                                      &policy_hottest, &policy_cluster};
static const struct policy *const budgeted[] = {&policy_hottest, &policy_cluster};
static const double budgets[] = {0, 2, 5, 10, 20, 35, 50, 75, 100};

/*
 * Most of a build's inlining can be of calls that never run, which only lower thresholds for the CGSCC
 * inliner hold back.
 */
static const struct policy *const low_threshold_policies[] = {&policy_llvm, &policy_cluster};
static const struct {
    double ordinary, hinted, cold, hot;
} low_thresholds[] = {{50, 100, 15, 3000}, {50, 100, 15, 1000}, {10, 100, 10, 3000}, {10, 100, 10, 1000}};

/* The first two steer the CGSCC inliner, so they matter whatever the policy and the kind of profile. */
static const struct {
    enum common_param param;
    const char *values;
} usual_axes[] = {
    {P_HOT_PERCENTILE, "50,70,80,90,95,99,99.9,99.99"},
    {P_HOT_CALLSITE_THRESHOLD, "0,225,500,1000,3000,6000"},
    {P_GROWTH_LIMIT, "1,2,4,8,12,20,50"},
};

static bool same_setting(const struct setting *a, const struct setting *b)
{
    g_autofree char *first = setting_spec(a), *second = setting_spec(b);
    return !strcmp(first, second);
}

bool overview_is_default(const struct overview *overview, uint32_t index)
{
    const struct setting usual = setting_default_for(&policy_llvm, &overview_point(overview, 0)->setting);
    return same_setting(&overview_point(overview, index)->setting, &usual);
}

static void add_point(struct overview *overview, struct setting setting, enum series series)
{
    for (guint i = 0; series == SERIES_COMPARED && i < overview->points->len; i++)
        if (same_setting(&overview_point(overview, i)->setting, &setting))
            return;
    struct overview_point point = {setting, series, false};
    array_push(overview->points, point);
}

uint32_t overview_add(struct overview *overview, const struct setting *setting)
{
    add_point(overview, *setting, SERIES_COMPARED);
    uint32_t index = 0;
    while (!same_setting(&overview_point(overview, index)->setting, setting))
        index++;
    return index;
}

/*
 * Another policy's default setting, with the subject's parameters for the linker and for reading the profile.
 */
static struct setting with_policy(const struct setting *subject, const struct policy *policy)
{
    struct setting setting = setting_default(policy);
    for (uint32_t i = 0; i < COMMON_PARAM_COUNT; i++)
        if (!common_params[i].llvm && i != P_MAX_BLOAT)
            setting.values[i] = subject->values[i];
    return setting;
}

static bool is_varied(const GPtrArray *axes, const struct setting *subject, enum common_param param)
{
    struct error ignored;
    for (guint i = 0; i < axes->len; i++) {
        g_autofree char *key = g_strndup(axes->pdata[i], strcspn(axes->pdata[i], "="));
        if (setting_find(subject, key, &ignored) == (uint32_t)param)
            return true;
    }
    return false;
}

static struct sweep *make_grid(const struct setting *subject, const char *const *varied, struct error *err)
{
    g_autoptr(GPtrArray) axes = g_ptr_array_new_with_free_func(g_free);
    for (; *varied; varied++)
        g_ptr_array_add(axes, g_strdup(*varied));
    /* A hot count replaces the percentile. */
    bool has_hot_count = !isnan(subject->values[P_HOT_COUNT]) || is_varied(axes, subject, P_HOT_COUNT);
    for (size_t i = has_hot_count ? 1 : 0; i < G_N_ELEMENTS(usual_axes) && axes->len < OVERVIEW_AXES; i++)
        if (!is_varied(axes, subject, usual_axes[i].param))
            g_ptr_array_add(
                axes, g_strconcat(common_params[usual_axes[i].param].name, "=", usual_axes[i].values, NULL));
    g_ptr_array_add(axes, NULL);
    g_autoptr(Sweep) grid = sweep_new(subject, 1, (const char *const *)axes->pdata, 0, err);
    if (!grid || grid->count <= OVERVIEW_GRID_LIMIT)
        return g_steal_pointer(&grid);
    error_format(err, NULL, 0,
                 "the heat map has %zu cells, and the limit is %d; `inlinesim sweep` takes more", grid->count,
                 OVERVIEW_GRID_LIMIT);
    return NULL;
}

static void add_low_thresholds(struct overview *overview, struct setting setting)
{
    for (size_t i = 0; i < G_N_ELEMENTS(low_thresholds); i++) {
        setting.values[P_INLINE_THRESHOLD] = low_thresholds[i].ordinary;
        setting.values[P_HINT_THRESHOLD] = low_thresholds[i].hinted;
        setting.values[P_COLD_CALLSITE_THRESHOLD] = low_thresholds[i].cold;
        setting.values[P_HOT_CALLSITE_THRESHOLD] = low_thresholds[i].hot;
        add_point(overview, setting, SERIES_THRIFTY);
    }
}

struct overview *overview_new(const struct setting *settings, size_t count, const char *const *varied,
                              struct error *err)
{
    g_autoptr(Overview) overview = g_new0(struct overview, 1);
    overview->points = array_new(OverviewPointArray);
    if (!(overview->grid = make_grid(settings, varied, err)))
        return NULL;
    for (size_t i = 0; i < count; i++)
        add_point(overview, settings[i], SERIES_COMPARED);
    add_point(overview, setting_default_for(&policy_llvm, settings), SERIES_COMPARED);
    for (size_t i = 0; count == 1 && i < G_N_ELEMENTS(usual_policies); i++)
        add_point(overview, with_policy(settings, usual_policies[i]), SERIES_COMPARED);
    for (size_t i = 0; i < overview->grid->count; i++)
        add_point(overview, sweep_setting(overview->grid, i), SERIES_GRID);
    for (size_t p = 0; p < G_N_ELEMENTS(budgeted); p++) {
        struct setting setting = with_policy(settings, budgeted[p]);
        /* With its default parameters, `cluster` would stop short of the larger budgets. */
        if (setting.policy == &policy_cluster &&
            !setting_apply_spec(&setting, "cluster:min-gain=0,anticipate=0", err))
            return NULL;
        for (size_t b = 0; b < G_N_ELEMENTS(budgets); b++) {
            setting.values[P_MAX_BLOAT] = budgets[b];
            add_point(overview, setting, SERIES_BUDGET);
        }
    }
    for (size_t p = 0; p < G_N_ELEMENTS(low_threshold_policies); p++)
        add_low_thresholds(overview, with_policy(settings, low_threshold_policies[p]));
    return g_steal_pointer(&overview);
}

/* The whole curve may have a corner for every call, and run far past any policy; so it is sampled. */
static BoundPointArray *bound_over_points(const struct overview *overview)
{
    g_autoptr(BoundPointArray) curve = bound_curve_of(overview->runner);
    double low = 0, high = 0;
    for (guint i = 0; i < overview->points->len; i++) {
        low = MIN(low, overview->totals[i].ir_growth);
        high = MAX(high, overview->totals[i].ir_growth);
    }
    low = MAX(low, curve->at[0].ir_growth);
    BoundPointArray *sampled = array_new(BoundPointArray);
    for (int step = 0; step <= bound_steps; step++) {
        double growth = low + ((high - low) * step / bound_steps);
        struct bound_point point = {growth, ceil(bound_at(curve, growth))};
        array_push(sampled, point);
    }
    return sampled;
}

static struct setting *list_settings(const struct overview *overview)
{
    struct setting *settings = g_new(struct setting, overview->points->len);
    for (guint i = 0; i < overview->points->len; i++)
        settings[i] = overview_point(overview, i)->setting;
    return settings;
}

static void mark_frontier(struct overview *overview, const struct totals *totals)
{
    g_autoptr(SizeArray) frontier = frontier_of(totals, NULL, overview->points->len);
    for (guint i = 0; i < frontier->len; i++)
        overview_point(overview, frontier->at[i])->frontier = true;
}

struct suite *overview_run_suite(struct overview *overview, const struct members *members, struct error *err)
{
    g_autofree struct setting *settings = list_settings(overview);
    struct suite *suite = members_run(members, settings, overview->points->len, err);
    g_autofree struct totals *means = suite ? suite_mean_totals(suite) : NULL;
    if (suite)
        mark_frontier(overview, means);
    return suite;
}

bool overview_run(struct overview *overview, struct testbed *testbed, unsigned jobs, struct error *err)
{
    guint count = overview->points->len;
    g_autofree struct setting *settings = list_settings(overview);
    overview->totals = g_new0(struct totals, count);
    /* The batch comes first, so that its caches are freed before a run with every decision is made. */
    if (!batch_run(testbed, settings, overview->totals, count, jobs, err))
        return false;
    overview->runner = runner_new(testbed);
    overview->runner->detail = DETAIL_ALL;
    if (!runner_run(overview->runner, settings, err))
        return false;
    mark_frontier(overview, overview->totals);
    overview->outcomes = outcomes_new(overview->runner);
    overview->function_growth = growth_by_function(overview->runner);
    overview->callee_growth = growth_by_callee(overview->runner->plan);
    overview->bound = bound_over_points(overview);
    return true;
}

void overview_free(struct overview *overview)
{
    if (!overview)
        return;
    array_unref(overview->points);
    g_clear_pointer(&overview->bound, array_unref);
    g_clear_pointer(&overview->function_growth, array_unref);
    g_clear_pointer(&overview->callee_growth, array_unref);
    outcomes_free(overview->outcomes);
    sweep_free(overview->grid);
    runner_free(overview->runner);
    g_free(overview->totals);
    g_free(overview);
}
