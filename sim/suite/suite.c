#include "sim/suite/suite.h"

#define TIE 0.0005

/* Whether all the paths have the same name at their start, or at their end, and another beside it. */
static bool share_name(const GPtrArray *paths, bool at_end)
{
    g_autofree char *shared = NULL;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i], *slash = at_end ? strrchr(path, '/') : strchr(path, '/');
        if (!slash)
            return false;
        g_autofree char *name = at_end ? g_strdup(slash) : g_strndup(path, (size_t)(slash - path));
        if (shared && !g_str_equal(shared, name))
            return false;
        if (!shared)
            shared = g_steal_pointer(&name);
    }
    return true;
}

static GPtrArray *shorten(const GPtrArray *paths)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < paths->len; i++)
        g_ptr_array_add(names, g_strdup(paths->pdata[i]));
    for (int at_end = 0; at_end <= 1; at_end++) {
        while (share_name(names, at_end)) {
            for (guint i = 0; i < names->len; i++) {
                char *name = names->pdata[i], *rest = strchr(name, '/') + 1;
                if (at_end)
                    *strrchr(name, '/') = '\0';
                else
                    memmove(name, rest, strlen(rest) + 1);
            }
        }
    }
    return names;
}

struct suite *suite_new(GPtrArray *studies, GPtrArray *settings, bool against_first)
{
    size_t count = (size_t)studies->len * settings->len;
    struct suite *suite = g_new(struct suite, 1);
    *suite = (struct suite){g_ptr_array_ref(studies),
                            settings,
                            shorten(studies),
                            g_new0(struct totals, count),
                            g_malloc0_n(studies->len, sizeof *suite->errors),
                            against_first};
    for (size_t i = 0; i < count; i++)
        suite->totals[i].text_bytes = NAN;
    return suite;
}

void suite_free(struct suite *suite)
{
    if (!suite)
        return;
    g_ptr_array_unref(suite->studies);
    g_ptr_array_unref(suite->settings);
    g_ptr_array_unref(suite->short_names);
    g_free(suite->totals);
    g_free(suite->errors);
    g_free(suite);
}

GPtrArray *suite_names_of(const struct setting *settings, size_t count)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(names, setting_spec(&settings[i]));
    return names;
}

void suite_widen_errors(double errors[MEASURES], const struct runner *runner)
{
    bool guessed = program_is_guessed(runner->testbed->program);
    const struct error_bars bars = runner_error_bars(runner);
    errors[MEASURE_SIZE] = MAX(errors[MEASURE_SIZE], guessed ? GUESSED_SIZE_FACTOR - 1 : bars.size_change);
    errors[MEASURE_TIME] = MAX(errors[MEASURE_TIME], guessed ? GUESSED_SPEED_FACTOR - 1 : bars.time_change);
}

const char *suite_reference(const struct suite *suite)
{
    return suite->against_first ? suite->settings->pdata[0] : policy_llvm.name;
}

static double over_default(const struct totals *totals, enum measure measure)
{
    if (isnan(totals->text_bytes))
        return NAN;
    return measure == MEASURE_SIZE ? 1 + totals->bloat_vs_default : 1 / totals->speedup_vs_default;
}

double suite_change(const struct suite *suite, size_t study, size_t setting, enum measure measure)
{
    double reference = suite->against_first ? over_default(suite_totals(suite, study, 0), measure) : 1;
    return (over_default(suite_totals(suite, study, setting), measure) / reference) - 1;
}

bool change_is_tie(double change)
{
    return fabs(change) < TIE;
}

struct suite_score suite_score(const struct suite *suite, size_t setting, enum measure measure,
                               uint32_t left_out)
{
    struct suite_score score = {.worst = -INFINITY};
    double logarithms = 0, bars = 0, count = 0;
    for (uint32_t study = 0; study < suite->studies->len; study++) {
        if (study == left_out)
            continue;
        double change = suite_change(suite, study, setting, measure), error = suite->errors[study][measure];
        logarithms += log1p(change);
        bars += error;
        count++;
        score.wins += change < 0 && !change_is_tie(change);
        score.losses += change > 0 && !change_is_tie(change);
        score.unclear += change_is_unclear(change, error);
        if (change > score.worst) {
            score.worst = change;
            score.worst_study = study;
        }
    }
    score.mean = expm1(logarithms / count);
    score.error = error_bar_of_mean(bars / count, count,
                                    measure == MEASURE_SIZE ? SHARED_SIZE_ERROR : SHARED_TIME_ERROR);
    return score;
}

struct totals *suite_mean_totals(const struct suite *suite)
{
    struct totals *means = g_new0(struct totals, suite->settings->len);
    for (guint i = 0; i < suite->settings->len; i++) {
        means[i].text_bytes = 1 + suite_score(suite, i, MEASURE_SIZE, NONE).mean;
        means[i].speedup = 1 / (1 + suite_score(suite, i, MEASURE_TIME, NONE).mean);
    }
    return means;
}
