#include "sim/tune/suite.h"

/* The chance that a candidate moves each parameter. Half its flags then stay LLVM's own. */
#define MOVE_CHANCE 0.5

/*
 * A hot count means something else in each profile, so percentiles are searched instead. These are among
 * LLVM's cutoffs.
 */
static const double hot_percentiles[] = {80, 90, 95, 99.9};

static struct setting draw_candidate(const struct space *space, uint32_t base, gsl_rng *random)
{
    const struct space_point point = space_move(space, space_origin(space, base), MOVE_CHANCE, 1, random);
    struct setting setting = space_setting(space, &point);
    double percentile = hot_percentiles[gsl_rng_uniform_int(random, G_N_ELEMENTS(hot_percentiles))];
    bool given = (setting_given(&setting) | space->fixed) & param_bit(P_HOT_PERCENTILE) ||
                 setting_given(&setting) & param_bit(P_HOT_COUNT);
    if (gsl_rng_uniform(random) < MOVE_CHANCE && !given)
        setting.values[P_HOT_PERCENTILE] = percentile;
    return setting;
}

/* An option in a build's own commands would override the result's. */
static uint64_t fixed_by_builds(const struct members *members)
{
    const struct setting usual = setting_default(&policy_llvm);
    uint64_t fixed = 0;
    for (guint i = 0; i < members->paths->len; i++)
        for (char **option = members->inputs[i].study->options; *option; option++)
            fixed |= param_bit(setting_find_llvm(&usual, *option));
    return fixed;
}

static SettingArray *draw_candidates(const struct members *members, const struct inputs *common,
                                     const struct tune_options *options, size_t points)
{
    const struct space space = {.bases = common->settings,
                                .allow_accurate = options->allow_accurate,
                                .fixed = fixed_by_builds(members) | param_bit(P_HOT_COUNT) |
                                         param_bit(P_COLD_COUNT)};
    const struct setting usual = setting_default_for(&policy_llvm, inputs_setting(common, 0));
    SettingArray *candidates = array_push(array_new(SettingArray), usual);
    array_append(candidates, common->settings->at, common->settings->len);
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(random, options->seed + 1);
    for (uint32_t i = 0; candidates->len < points; i++) {
        struct setting setting = draw_candidate(&space, i % common->settings->len, random);
        array_push(candidates, setting);
    }
    gsl_rng_free(random);
    return candidates;
}

static double mean_bloat(const struct suite *suite, size_t setting, uint32_t left_out)
{
    double logarithms = 0;
    for (uint32_t study = 0; study < suite->studies->len; study++)
        logarithms += study == left_out ? 0 : log1p(suite_totals(suite, study, setting)->bloat);
    return expm1(logarithms / (suite->studies->len - (left_out != NONE)));
}

static bool keeps_to_limits(const struct suite *suite, size_t setting, const struct tune_options *options,
                            uint32_t left_out)
{
    const struct suite_score size = suite_score(suite, setting, MEASURE_SIZE, left_out),
                             time = suite_score(suite, setting, MEASURE_TIME, left_out);
    bool bounded = !isnan(options->max_bloat);
    double slack = options->goal == GOAL_SPEED ? options->tolerance : 0;
    if (bounded && 1 + mean_bloat(suite, setting, left_out) > (1 + options->max_bloat) * (1 + slack))
        return false;
    if (options->goal == GOAL_SPEED)
        return bounded || size.mean <= options->tolerance;
    return time.mean <= options->tolerance && time.worst <= (double)WORST_TOLERANCES * options->tolerance;
}

uint32_t suite_choose(const struct suite *suite, const struct tune_options *options, uint32_t left_out)
{
    uint32_t best = NONE;
    double least = INFINITY;
    for (uint32_t setting = 0; setting < suite->settings->len; setting++) {
        double mean =
            suite_score(suite, setting, options->goal == GOAL_SIZE ? MEASURE_SIZE : MEASURE_TIME, left_out)
                .mean;
        if (mean < least && keeps_to_limits(suite, setting, options, left_out)) {
            best = setting;
            least = mean;
        }
    }
    return best;
}

struct suite_tuning *suite_tune(const struct members *members, const struct inputs *common,
                                const struct tune_options *options, size_t points, struct error *err)
{
    g_autoptr(SuiteTuning) tuning = g_new0(struct suite_tuning, 1);
    tuning->candidates = draw_candidates(members, common, options, points);
    tuning->suite = members_run(members, tuning->candidates->at, tuning->candidates->len, err);
    if (!tuning->suite)
        return NULL;
    tuning->chosen = suite_choose(tuning->suite, options, NONE);
    if (tuning->chosen == NONE) {
        error_format(err, NULL, 0,
                     "no setting that was tried meets the goal within --max-bloat %g; `inlinesim sweep` "
                     "shows what is in reach",
                     options->max_bloat * 100);
        return NULL;
    }
    tuning->chosen_without = g_new(uint32_t, members->paths->len);
    for (uint32_t study = 0; study < members->paths->len; study++) {
        /* Where nothing meets the goal, one is left with LLVM's default. */
        uint32_t chosen = suite_choose(tuning->suite, options, study);
        tuning->chosen_without[study] = chosen == NONE ? 0 : chosen;
    }
    return g_steal_pointer(&tuning);
}

void suite_tuning_free(struct suite_tuning *tuning)
{
    if (!tuning)
        return;
    array_unref(tuning->candidates);
    suite_free(tuning->suite);
    g_free(tuning->chosen_without);
    g_free(tuning);
}

struct suite *suite_tuning_outcome(const struct suite_tuning *tuning)
{
    GPtrArray *names = g_ptr_array_new();
    g_ptr_array_add(names, "chosen");
    g_ptr_array_add(names, "left out");
    struct suite *outcome = suite_new(tuning->suite->studies, names, false);
    for (guint study = 0; study < outcome->studies->len; study++) {
        *suite_totals(outcome, study, 0) = *suite_totals(tuning->suite, study, tuning->chosen);
        *suite_totals(outcome, study, 1) = *suite_totals(tuning->suite, study, tuning->chosen_without[study]);
        memcpy(outcome->errors[study], tuning->suite->errors[study], sizeof *outcome->errors);
    }
    return outcome;
}
