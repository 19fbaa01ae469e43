#include "sim/survey.h"

#include "sim/batch.h"
#include "sim/bound/bound.h"

#include <string.h>

static const int bound_steps = 200;

static const struct policy *const rivals[] = {&policy_none, &policy_replay, &policy_priority, &policy_hottest,
                                              &policy_cluster};
static const struct policy *const budgeted[] = {&policy_hottest, &policy_cluster};
static const double budgets[] = {0, 2, 5, 10, 20, 35, 50, 75, 100};

/* The first two steer the clean-up, so they matter whatever the policy and the kind of profile. */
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

bool survey_is_default(const struct setting *setting)
{
    const struct setting usual = setting_default(&policy_llvm);
    return same_setting(setting, &usual);
}

static void add_point(struct survey *survey, struct setting setting, enum series series)
{
    for (guint i = 0; series == SERIES_COMPARED && i < survey->points->len; i++)
        if (same_setting(&survey_point(survey, i)->setting, &setting))
            return;
    struct survey_point point = {setting, series, false};
    g_array_append_val(survey->points, point);
}

/* Another policy in the subject's world: the same linker, cache and reading of the profile. */
static struct setting rival_of(const struct setting *subject, const struct policy *policy)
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
    g_autoptr(GPtrArray) axes = g_ptr_array_new_null_terminated(SURVEY_AXES, g_free, TRUE);
    for (; *varied; varied++)
        g_ptr_array_add(axes, g_strdup(*varied));
    /* A hot count replaces the percentile. */
    bool pinned = !isnan(subject->values[P_HOT_COUNT]) || is_varied(axes, subject, P_HOT_COUNT);
    for (size_t i = pinned; i < G_N_ELEMENTS(usual_axes) && axes->len < SURVEY_AXES; i++)
        if (!is_varied(axes, subject, usual_axes[i].param))
            g_ptr_array_add(
                axes, g_strconcat(common_params[usual_axes[i].param].name, "=", usual_axes[i].values, NULL));
    g_autoptr(Sweep) grid = sweep_new(subject, 1, (const char *const *)axes->pdata, 0, err);
    if (!grid || grid->count <= SURVEY_GRID_LIMIT)
        return g_steal_pointer(&grid);
    error_format(err, NULL, 0,
                 "the heat map has %zu cells, and the limit is %d; `inlinesim sweep` takes more", grid->count,
                 SURVEY_GRID_LIMIT);
    return NULL;
}

struct survey *survey_new(const struct setting *settings, size_t count, const char *const *varied,
                          struct error *err)
{
    g_autoptr(Survey) survey = g_new0(struct survey, 1);
    survey->points = ARRAY_OF(struct survey_point);
    if (!(survey->grid = make_grid(settings, varied, err)))
        return NULL;
    for (size_t i = 0; i < count; i++)
        add_point(survey, settings[i], SERIES_COMPARED);
    add_point(survey, setting_default(&policy_llvm), SERIES_COMPARED);
    for (size_t i = 0; count == 1 && i < G_N_ELEMENTS(rivals); i++)
        add_point(survey, rival_of(settings, rivals[i]), SERIES_COMPARED);
    for (size_t i = 0; i < survey->grid->count; i++)
        add_point(survey, sweep_setting(survey->grid, i), SERIES_GRID);
    for (size_t p = 0; p < G_N_ELEMENTS(budgeted); p++) {
        struct setting setting = rival_of(settings, budgeted[p]);
        for (size_t b = 0; b < G_N_ELEMENTS(budgets); b++) {
            setting.values[P_MAX_BLOAT] = budgets[b];
            add_point(survey, setting, SERIES_BUDGET);
        }
    }
    return g_steal_pointer(&survey);
}

/* The whole curve may have a corner for every call, and run far past any policy; so it is sampled. */
static GArray *bound_over_points(const struct survey *survey)
{
    g_autoptr(GArray) curve = bound_curve(survey->runner->stage->blank);
    double low = 0, high = 0;
    for (guint i = 0; i < survey->points->len; i++) {
        low = MIN(low, survey->totals[i].ir_growth);
        high = MAX(high, survey->totals[i].ir_growth);
    }
    low = MAX(low, ELEMENTS(curve, struct bound_point)[0].ir_growth);
    GArray *sampled = ARRAY_OF(struct bound_point);
    for (int step = 0; step <= bound_steps; step++) {
        double growth = low + ((high - low) * step / bound_steps);
        struct bound_point point = {growth, ceil(bound_at(curve, growth))};
        g_array_append_val(sampled, point);
    }
    return sampled;
}

bool survey_run(struct survey *survey, struct testbed *testbed, unsigned jobs, struct error *err)
{
    guint count = survey->points->len;
    g_autofree struct setting *settings = g_new(struct setting, count);
    for (guint i = 0; i < count; i++)
        settings[i] = survey_point(survey, i)->setting;
    survey->totals = g_new0(struct totals, count);
    survey->runner = runner_new(testbed);
    survey->runner->record = true;
    if (!runner_run(survey->runner, settings, err) ||
        !batch_run(testbed, settings, survey->totals, count, jobs, err))
        return false;
    g_autoptr(GArray) frontier = frontier_of(survey->totals, NULL, count);
    for (guint i = 0; i < frontier->len; i++)
        survey_point(survey, ELEMENTS(frontier, size_t)[i])->frontier = true;
    survey->bound = bound_over_points(survey);
    return true;
}

void survey_free(struct survey *survey)
{
    if (!survey)
        return;
    g_array_unref(survey->points);
    g_clear_pointer(&survey->bound, g_array_unref);
    sweep_free(survey->grid);
    runner_free(survey->runner);
    g_free(survey->totals);
    g_free(survey);
}
