/*
 * Constrained Bayesian optimisation, with the simulator as the prior mean. This file keeps the pool of
 * candidates. evolution.c and refine.c fill it, acquisition.c says which deserve a build, and choice.c picks
 * the result.
 */
#include "sim/tune/tune.h"

#include "inliner/pipeline/frames.h"
#include "inliner/step_options.h"
#include "sim/tune/parts.h"
#include "sim/tune/symbols.h"

static double log_ratio(double part, double whole)
{
    return part > 0 && whole > 0 ? log(part / whole) : 0;
}

void candidate_take_run(struct candidate_build *candidate, const struct tuner *tuner,
                        const struct runner *runner)
{
    const struct totals *own = &runner->totals,
                        *usual = tuner->candidates->len ? &tuner_candidate(tuner, TUNE_DEFAULT)->totals : own;
    candidate->totals = *own;
    candidate->needs_profile = setting_needs_profile(&runner->applied);
    candidate->fingerprint = fingerprint_of(runner);
    candidate->estimated[BY_SIZE] = log_ratio(own->text_bytes, usual->text_bytes);
    candidate->estimated[BY_COST] = tuner->options.cost == COST_TIME
                                        ? log_ratio(usual->speedup, own->speedup)
                                        : log_ratio(own->instructions, usual->instructions);
}

bool candidate_run(const struct candidate_build *candidate, struct runner *runner, struct error *err)
{
    return candidate->rival == RIVAL_NO_PROFILE ? runner_run_baseline(runner, &candidate->setting, err)
                                                : runner_run(runner, &candidate->setting, err);
}

uint32_t tuner_add(struct tuner *tuner, struct candidate_build candidate, struct error *err)
{
    if (candidate.setting.directives)
        g_ptr_array_add(tuner->directives, (DirectiveArray *)candidate.setting.directives);
    g_autoptr(Runner) runner = runner_new(tuner->testbed);
    if (!candidate_run(&candidate, runner, err))
        return NONE;
    candidate.point.base = NONE;
    candidate_take_run(&candidate, tuner, runner);
    double limit = tuner->space.bases->at->values[P_MAX_FRAME];
    candidate.barred =
        isnan(candidate.setting.values[P_MAX_FRAME]) && pipeline_worst_frame(runner->pipeline, limit) != NONE;
    return array_push(tuner->candidates, candidate)->len - 1;
}

static void set_limits(struct tuner *tuner, double default_bloat)
{
    const struct tune_options *options = &tuner->options;
    double slack = log1p(options->tolerance) + ROUNDING;
    tuner->limits[BY_COST] = options->goal == GOAL_SIZE ? slack : INFINITY;
    if (isnan(options->max_bloat))
        tuner->limits[BY_SIZE] = options->goal == GOAL_SPEED ? slack : INFINITY;
    else
        tuner->limits[BY_SIZE] = log_ratio(1 + options->max_bloat, 1 + default_bloat) + slack;
}

static bool can_hand_back(const struct testbed *testbed, const struct setting *base, struct error *err)
{
    if (setting_same_build(base, &testbed->usual_setting))
        return step_options_allow_export(testbed->program, base, err);
    g_autofree char *spec = setting_spec(base);
    return error_set(err,
                     "%s describes another build than the first policy does, and no result can change your "
                     "build's level, LTO or link; describe one build for all, with --set",
                     spec);
}

static bool add_rivals(struct tuner *tuner, const struct setting *usual, struct error *err)
{
    for (enum rival rival = RIVAL_NO_PROFILE; rival < RIVALS; rival++) {
        struct candidate_build candidate = {.setting = *usual, .rival = rival};
        enum opt_level built = tuner->testbed->build.level;
        if ((rival == RIVAL_OS && built == OPT_OS) || (rival == RIVAL_OZ && built == OPT_OZ))
            continue;
        setting_set(&candidate.setting, P_OPTIMIZE_FOR, rival_level(rival));
        if (tuner_add(tuner, candidate, err) == NONE)
            return false;
    }
    return true;
}

struct tuner *tuner_new(struct testbed *testbed, const struct setting *bases, size_t base_count,
                        const struct tune_options *options, struct error *err)
{
    for (size_t i = 0; i < base_count; i++)
        if (!can_hand_back(testbed, &bases[i], err))
            return NULL;
    g_autoptr(Tuner) tuner = g_new(struct tuner, 1);
    *tuner =
        (struct tuner){.testbed = testbed,
                       .options = *options,
                       .space = {.bases = array_append(array_new(SettingArray), bases, (guint)base_count),
                                 .allow_accurate = options->allow_accurate,
                                 .lists_in_flags = !options->flags_only,
                                 .lists_in_plans = options->by_call,
                                 .fixed = step_options_params(testbed->program)},
                       .judge = options->cost == COST_TIME ? JUDGE_TIME : JUDGE_INSTRUCTIONS,
                       .candidates = array_new(CandidateBuildArray),
                       .builds = array_new(Uint32Array),
                       .first_base = NONE,
                       .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       .random = gsl_rng_alloc(gsl_rng_mt19937),
                       .directives = g_ptr_array_new_with_free_func(array_unref)};
    gsl_rng_set(tuner->random, options->seed);
    /* The folder that a base is named by may be the one that the result replaces. */
    for (size_t i = 0; i < base_count; i++)
        tuner->space.bases->at[i].named = NULL;
    const struct setting usual = setting_default_for(&policy_llvm, bases);
    if (tuner_add(tuner, (struct candidate_build){.setting = usual}, err) == NONE ||
        (options->will_build && !add_rivals(tuner, &usual, err)))
        return NULL;
    g_hash_table_add(tuner->seen, setting_spec(&usual));
    const struct totals *totals = &tuner_candidate(tuner, TUNE_DEFAULT)->totals;
    tuner->space.hot_count = totals->hot_count;
    tuner->space.cold_count = totals->cold_count;
    set_limits(tuner, totals->bloat);
    return g_steal_pointer(&tuner);
}

void tuner_free(struct tuner *tuner)
{
    if (!tuner)
        return;
    for (uint32_t i = 0; i < tuner->candidates->len; i++)
        g_free(tuner_candidate(tuner, i)->fingerprint);
    penalties_clear(&tuner->penalties);
    g_ptr_array_unref(tuner->directives);
    array_unref(tuner->space.bases);
    array_unref(tuner->candidates);
    array_unref(tuner->builds);
    g_hash_table_unref(tuner->seen);
    gsl_rng_free(tuner->random);
    g_free(tuner);
}

uint32_t tuner_rival(const struct tuner *tuner, enum rival rival)
{
    for (uint32_t i = 0; i < MIN(tuner->candidates->len, RIVALS); i++)
        if (tuner_candidate(tuner, i)->rival == rival)
            return i;
    return NONE;
}

double tuner_outcome(const struct tuner *tuner, uint32_t index, int by)
{
    const struct candidate_build *own = tuner_candidate(tuner, index),
                                 *usual = tuner_candidate(tuner, TUNE_DEFAULT);
    if (index == TUNE_DEFAULT)
        return 0;
    if (own->state != CANDIDATE_MEASURED)
        return own->forecast[by];
    return by == BY_SIZE ? log_ratio(own->measured.size, usual->measured.size)
                         : judged_cost(tuner->judge, &own->measured, &usual->measured);
}

static void set_state(struct tuner *tuner, uint32_t index, enum candidate_state state)
{
    struct candidate_build *candidate = tuner_candidate(tuner, index);
    if (candidate->state == CANDIDATE_SIMULATED)
        array_push(tuner->builds, index);
    candidate->state = state;
    tuner->believed = 0;
}

void tuner_expect(struct tuner *tuner, uint32_t candidate)
{
    tuner_update_beliefs(tuner);
    set_state(tuner, candidate, CANDIDATE_PENDING);
}

void tuner_forget_pending(struct tuner *tuner)
{
    while (tuner->builds->len &&
           tuner_candidate(tuner, tuner_build(tuner, tuner->builds->len - 1))->state == CANDIDATE_PENDING)
        tuner_candidate(tuner, array_pop(tuner->builds))->state = CANDIDATE_SIMULATED;
    tuner->believed = 0;
}

void tuner_learn(struct tuner *tuner, uint32_t index, uint32_t number, const struct measurement *measured)
{
    tuner_update_beliefs(tuner);
    set_state(tuner, index, measured ? CANDIDATE_MEASURED : CANDIDATE_FAILED);
    struct candidate_build *candidate = tuner_candidate(tuner, index);
    candidate->number = number;
    if (!measured)
        return;
    candidate->measured = *measured;
    /* The baseline has now been measured, so max-bloat can count from its real size. */
    if (candidate->rival == RIVAL_NO_PROFILE)
        set_limits(tuner, (tuner_candidate(tuner, TUNE_DEFAULT)->measured.size / measured->size) - 1);
}

double tuner_estimate(const struct tuner *tuner, uint32_t index, int by)
{
    const struct candidate_build *candidate = tuner_candidate(tuner, index);
    if (by == BY_SIZE)
        return candidate->estimated[by];
    /* In a build at -Os or -Oz, the default pays penalties too. */
    return log_ratio(
        exp(candidate->estimated[by]) + penalties_share(&tuner->penalties, candidate->fingerprint),
        1 + penalties_share(&tuner->penalties, tuner_candidate(tuner, TUNE_DEFAULT)->fingerprint));
}

void tuner_list_builds(const struct tuner *tuner, enum candidate_state state, Uint32Array *indices)
{
    for (guint place = 0; place < tuner->builds->len; place++) {
        uint32_t index = tuner_build(tuner, place);
        const struct candidate_build *built = tuner_candidate(tuner, index);
        if (index != TUNE_DEFAULT && built->state == state && built->rival != RIVAL_NO_PROFILE)
            array_push(indices, index);
    }
}

static struct residual residual_of(const struct tuner *tuner, uint32_t index)
{
    return (struct residual){tuner_candidate(tuner, index)->fingerprint,
                             exp(tuner_outcome(tuner, index, BY_COST)) -
                                 exp(tuner_estimate(tuner, index, BY_COST))};
}

/* The residual of the build `first`, and then those of the other measured builds. */
static ResidualArray *list_residuals(const struct tuner *tuner, uint32_t first)
{
    g_autoptr(Uint32Array) measured = array_new(Uint32Array);
    tuner_list_builds(tuner, CANDIDATE_MEASURED, measured);
    ResidualArray *residuals = array_push(array_new(ResidualArray), residual_of(tuner, first));
    for (guint i = 0; i < measured->len; i++) {
        uint32_t index = measured->at[i];
        if (index != first)
            array_push(residuals, residual_of(tuner, index));
    }
    return residuals;
}

void tuner_learn_counts(struct tuner *tuner, uint32_t index, json_t *counts)
{
    const struct candidate_build *candidate = tuner_candidate(tuner, index);
    if (!json_object_size(counts) || candidate->rival == RIVAL_NO_PROFILE)
        return;
    struct error ignored; /* It has run before. */
    g_autoptr(Runner) runner = runner_new(tuner->testbed);
    g_autofree double *by_function =
        candidate_run(candidate, runner, &ignored) ? symbols_by_function(runner, counts) : NULL;
    g_autoptr(ResidualArray) residuals = list_residuals(tuner, index);
    if (by_function && index == TUNE_DEFAULT)
        penalties_learn_default(&tuner->penalties, runner, by_function);
    else if (by_function)
        penalties_learn(&tuner->penalties, runner, by_function,
                        tuner_candidate(tuner, TUNE_DEFAULT)->measured.instructions, residuals->at,
                        residuals->len);
    tuner->believed = 0;
}
