/* Bayesian optimisation under a limit, with the simulator as the prior and a seeded evolution to fill the
 * pool. */
#include "sim/tune/tune.h"

#include "sim/batch.h"

#include <string.h>

enum { GENERATION = 24, PARENTS = 6, PARENT_BASES = 4 };

/* Of the logarithms. docs/tune.md says where these come from. */
static const struct error_model error_models[JUDGED] = {
    [BY_SIZE] = {.gains_kept = 1, .gain_slope = 0.05, .loss_slope = 0.05, .noise = 0.008},
    [BY_COST] = {.gains_kept = 0.6, .gain_slope = 0.3, .loss_slope = 0.5, .noise = 0.001},
};

/* The deviation of the error that a gap of 1 between two outlines brings. */
static const double gap_errors[JUDGED][GAP_COUNT] = {
    [BY_SIZE] = {[GAP_BYTES] = 0.09},
    [BY_COST] = {[GAP_BYTES] = 0.013, [GAP_CALLS] = 0.035, [GAP_WORK] = 0.06},
};

/* The power of the chance. A build that gains more than predicted tends to pay for it, so long shots miss. */
#define CAUTION 3
/* Stands for the best so far while nothing keeps to the limits: anything within them is a gain. */
#define NO_INCUMBENT 1.0
/* Ratios this close are equal but for rounding. */
#define ROUNDING 1e-12

static bool add_candidate(struct tuner *tuner, GArray *fresh, struct spot spot)
{
    struct candidate_build candidate = {spot, .setting = space_setting(&tuner->space, &spot)};
    bool is_new = g_hash_table_add(tuner->seen, setting_spec(&candidate.setting));
    if (is_new)
        g_array_append_val(fresh, candidate);
    return is_new;
}

struct generation {
    const struct tuner *tuner;
    struct candidate_build *candidates;
    bool stopped;
};

static struct setting setting_of(void *data, size_t index)
{
    return ((struct generation *)data)->candidates[index].setting;
}

static bool keep_totals(void *data, size_t index, const struct runner *runner)
{
    struct generation *generation = data;
    const struct tune_options *options = &generation->tuner->options;
    generation->candidates[index].totals = runner->totals;
    generation->candidates[index].outline = outline_of(runner);
    generation->stopped |= options->on_point && !options->on_point(options->data);
    return !generation->stopped;
}

static double log_ratio(double part, double whole)
{
    return part > 0 && whole > 0 ? log(part / whole) : 0;
}

/* A setting that fails in the simulator, as by growing without bound, is no candidate. False if told to stop.
 */
static bool simulate(struct tuner *tuner, GArray *fresh)
{
    struct generation generation = {tuner, ELEMENTS(fresh, struct candidate_build), false};
    struct batch batch = {fresh->len,  tuner->options.jobs,   &generation,   setting_of,
                          keep_totals, .skip_failures = true, .record = true};
    struct error unused;
    batch_each(tuner->testbed, &batch, &unused);
    const struct totals usual = tuner_candidate(tuner, TUNE_DEFAULT)->totals;
    for (guint i = 0; i < fresh->len; i++) {
        struct candidate_build *candidate = &generation.candidates[i];
        candidate->estimated[BY_SIZE] = log_ratio(candidate->totals.text_bytes, usual.text_bytes);
        candidate->estimated[BY_COST] = log_ratio(usual.speedup, candidate->totals.speedup);
        if (candidate->outline)
            g_array_append_vals(tuner->candidates, candidate, 1);
    }
    return !generation.stopped;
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

struct tuner *tuner_new(struct testbed *testbed, const struct setting *bases, size_t base_count,
                        const struct tune_options *options, struct error *err)
{
    /* These two describe the user's link and machine, and so hold for the default too. */
    struct candidate_build usual = {.setting = setting_default(&policy_llvm)};
    usual.setting.values[P_GC_SECTIONS] = bases[0].values[P_GC_SECTIONS];
    usual.setting.values[P_ICACHE_KB] = bases[0].values[P_ICACHE_KB];
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->record = true;
    if (!runner_run(runner, &usual.setting, err))
        return NULL;
    usual.totals = runner->totals;
    usual.outline = outline_of(runner);
    struct tuner *tuner = g_new(struct tuner, 1);
    *tuner = (struct tuner){
        testbed,
        *options,
        {ARRAY_OF(struct setting), usual.totals.hot_count, usual.totals.cold_count, options->allow_accurate},
        ARRAY_OF(struct candidate_build),
        ARRAY_OF(uint32_t),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .random = gsl_rng_alloc(gsl_rng_mt19937)};
    /* The default's own base comes last, and is not searched. */
    g_array_append_vals(tuner->space.bases, bases, (guint)base_count);
    g_array_append_val(tuner->space.bases, usual.setting);
    usual.spot = space_origin(&tuner->space, (uint32_t)base_count);
    add_candidate(tuner, tuner->candidates, usual.spot);
    *tuner_candidate(tuner, TUNE_DEFAULT) = usual;
    set_limits(tuner, usual.totals.bloat);
    return tuner;
}

void tuner_free(struct tuner *tuner)
{
    if (!tuner)
        return;
    for (uint32_t i = 0; i < tuner->candidates->len; i++)
        g_free(tuner_candidate(tuner, i)->outline);
    g_array_unref(tuner->space.bases);
    g_array_unref(tuner->candidates);
    g_array_unref(tuner->builds);
    g_hash_table_unref(tuner->seen);
    gsl_rng_free(tuner->random);
    g_free(tuner);
}

/* The default is the unit, so it is known before it is built. */
static bool is_known(const struct tuner *tuner, uint32_t index)
{
    return index == TUNE_DEFAULT || tuner_candidate(tuner, index)->state == TRIAL_MEASURED;
}

static double outcome(const struct tuner *tuner, uint32_t index, int by)
{
    return log_ratio(tuner_candidate(tuner, index)->measured[by],
                     tuner_candidate(tuner, TUNE_DEFAULT)->measured[by]);
}

static uint32_t best_known(const struct tuner *tuner)
{
    int by = (int)tuner->options.goal;
    uint32_t best = NONE;
    for (uint32_t i = 0; i < tuner->candidates->len; i++) {
        if (!is_known(tuner, i) || outcome(tuner, i, BY_SIZE) > tuner->limits[BY_SIZE] ||
            outcome(tuner, i, BY_COST) > tuner->limits[BY_COST])
            continue;
        if (best == NONE || outcome(tuner, i, by) < outcome(tuner, best, by))
            best = i;
    }
    return best;
}

/* Cost goes by instructions alone: no build backs the cache term, and a search would exploit it. */
static double estimate_of(const struct tuner *tuner, uint32_t index, int by)
{
    const struct candidate_build *candidate = tuner_candidate(tuner, index);
    return by == BY_SIZE ? candidate->estimated[BY_SIZE]
                         : log_ratio(candidate->totals.instructions,
                                     tuner_candidate(tuner, TUNE_DEFAULT)->totals.instructions);
}

static void measure_distances(const struct tuner *tuner, const GArray *known, uint32_t index, int by,
                              double *distances)
{
    for (guint i = 0; i < known->len; i++) {
        double gaps[GAP_COUNT];
        outline_gaps(tuner_candidate(tuner, index)->outline,
                     tuner_candidate(tuner, ELEMENTS(known, uint32_t)[i])->outline, gaps);
        distances[i] = 0;
        for (int gap = 0; gap < GAP_COUNT; gap++)
            distances[i] += gap_errors[by][gap] * gap_errors[by][gap] * gaps[gap];
    }
}

static void update_beliefs(struct tuner *tuner, const GArray *known, int by)
{
    size_t count = known->len;
    g_autofree double *estimated = g_new(double, count), *measured = g_new(double, count);
    g_autofree double *distances = g_new(double, count *count);
    for (size_t i = 0; i < count; i++) {
        uint32_t index = ELEMENTS(known, uint32_t)[i];
        estimated[i] = estimate_of(tuner, index, by);
        measured[i] = outcome(tuner, index, by);
        measure_distances(tuner, known, index, by, &distances[i * count]);
    }
    struct correction *correction = correction_new(error_models[by], estimated, measured, distances, count);
    for (uint32_t i = tuner->believed; i < tuner->candidates->len; i++) {
        struct candidate_build *candidate = tuner_candidate(tuner, i);
        if (candidate->state != TRIAL_SIMULATED)
            continue;
        measure_distances(tuner, known, i, by, distances);
        candidate->beliefs[by] = correction_apply(correction, estimate_of(tuner, i, by), distances);
    }
    correction_free(correction);
}

/* A candidate's promise is what it is expected to gain, weighed by its chance of keeping to the limits. */
static void appraise(struct tuner *tuner)
{
    g_autoptr(GArray) known = ARRAY_OF(uint32_t);
    for (uint32_t i = 0; i < tuner->candidates->len; i++)
        if (is_known(tuner, i))
            g_array_append_val(known, i);
    update_beliefs(tuner, known, BY_SIZE);
    update_beliefs(tuner, known, BY_COST);
    tuner->believed = tuner->candidates->len;
    int by = (int)tuner->options.goal;
    uint32_t best = best_known(tuner);
    double incumbent = best == NONE ? NO_INCUMBENT : outcome(tuner, best, by);
    for (uint32_t i = 0; i < tuner->candidates->len; i++) {
        struct candidate_build *candidate = tuner_candidate(tuner, i);
        double chance = belief_chance_under(candidate->beliefs[BY_SIZE], tuner->limits[BY_SIZE]) *
                        belief_chance_under(candidate->beliefs[BY_COST], tuner->limits[BY_COST]);
        /* With no build to catch a miss, there is one try, and doubt is no merit. */
        double gain = tuner->options.will_build ? belief_gain_under(candidate->beliefs[by], incumbent)
                                                : incumbent - candidate->beliefs[by].mean;
        candidate->promise = gain * pow(chance, CAUTION);
        if (candidate->state == TRIAL_MEASURED)
            candidate->promise = i == best ? INFINITY : 0;
    }
}

static int by_promise(const void *a, const void *b, void *data)
{
    return COMPARE(tuner_candidate(data, *(const uint32_t *)b)->promise,
                   tuner_candidate(data, *(const uint32_t *)a)->promise);
}

/* The most promising candidates, and the most promising of the best few bases, lest one take over. */
static GArray *pick_parents(struct tuner *tuner)
{
    appraise(tuner);
    g_autoptr(GArray) ranked = ARRAY_OF(uint32_t);
    for (uint32_t i = TUNE_DEFAULT + 1; i < tuner->candidates->len; i++)
        if (tuner_candidate(tuner, i)->state != TRIAL_FAILED)
            g_array_append_val(ranked, i);
    g_array_sort_with_data(ranked, by_promise, tuner);
    GArray *parents = ARRAY_OF(struct spot);
    g_autofree bool *present = g_new0(bool, tuner->space.bases->len);
    for (guint i = 0, bases = 0; i < ranked->len; i++) {
        const struct spot *spot = &tuner_candidate(tuner, ELEMENTS(ranked, uint32_t)[i])->spot;
        if (i < PARENTS || (!present[spot->base] && bases < PARENT_BASES))
            g_array_append_vals(parents, spot, 1);
        bases += !present[spot->base];
        present[spot->base] = true;
    }
    return parents;
}

static struct spot child_of(struct tuner *tuner, const GArray *parents)
{
    gsl_rng *random = tuner->random;
    struct spot spot = ELEMENTS(parents, struct spot)[gsl_rng_uniform_int(random, parents->len)];
    /* What suits one policy's clean-up is a good start for another's. */
    if (gsl_rng_uniform(random) < 0.15)
        spot.base = (uint32_t)gsl_rng_uniform_int(random, tuner->space.bases->len - 1);
    double reach = gsl_rng_uniform(random) < 0.5 ? 0.1 : 0.35;
    return space_move(&tuner->space, spot, 0.25, reach, random);
}

void tuner_search(struct tuner *tuner, size_t points)
{
    uint32_t bases = tuner->space.bases->len - 1;
    /* The first search begins with each base as it is, and then with settings from all over. */
    size_t scattered = tuner->candidates->len == 1 ? MAX(points / 5, bases) : 0;
    g_autoptr(GArray) fresh = ARRAY_OF(struct candidate_build);
    for (size_t i = 0; i < scattered; i++) {
        struct spot origin = space_origin(&tuner->space, (uint32_t)(i % bases));
        add_candidate(tuner, fresh,
                      i < bases ? origin : space_move(&tuner->space, origin, 0.6, 1, tuner->random));
    }
    for (size_t spent = scattered; simulate(tuner, fresh) && spent < points;) {
        g_autoptr(GArray) parents = pick_parents(tuner);
        g_array_set_size(fresh, 0);
        if (!parents->len)
            return;
        for (int i = 0; i < GENERATION && spent < points; i++, spent++)
            add_candidate(tuner, fresh, child_of(tuner, parents));
    }
}

/* Settings that simulate alike would most likely give the same binary. */
static bool repeats_a_build(const struct tuner *tuner, const struct candidate_build *candidate)
{
    for (guint i = 0; i < tuner->builds->len; i++) {
        const struct totals *built = &tuner_candidate(tuner, ELEMENTS(tuner->builds, uint32_t)[i])->totals;
        if (built->text_bytes == candidate->totals.text_bytes &&
            built->speedup == candidate->totals.speedup && built->inlined == candidate->totals.inlined)
            return true;
    }
    return false;
}

/* Whatever broke one build may well break those like it. */
static double trust(const struct tuner *tuner, const struct candidate_build *candidate)
{
    double share = 1;
    for (guint i = 0; i < tuner->builds->len; i++) {
        const struct candidate_build *built = tuner_candidate(tuner, ELEMENTS(tuner->builds, uint32_t)[i]);
        if (built->state == TRIAL_FAILED)
            share *= 1 - exp(-space_distance(&tuner->space, &candidate->spot, &built->spot));
    }
    return share;
}

uint32_t tuner_propose(struct tuner *tuner)
{
    appraise(tuner);
    uint32_t best = NONE;
    double most = -1;
    for (uint32_t i = 0; i < tuner->candidates->len; i++) {
        const struct candidate_build *candidate = tuner_candidate(tuner, i);
        double promise = candidate->promise * trust(tuner, candidate);
        if (promise > most && !repeats_a_build(tuner, candidate)) {
            best = i;
            most = promise;
        }
    }
    return best;
}

void tuner_learn(struct tuner *tuner, uint32_t index, const double *measured)
{
    struct candidate_build *candidate = tuner_candidate(tuner, index);
    candidate->state = measured ? TRIAL_MEASURED : TRIAL_FAILED;
    if (measured)
        memcpy(candidate->measured, measured, sizeof candidate->measured);
    g_array_append_val(tuner->builds, index);
    tuner->believed = 0;
}

void tuner_learn_baseline(struct tuner *tuner, double size)
{
    set_limits(tuner, (tuner_candidate(tuner, TUNE_DEFAULT)->measured[BY_SIZE] / size) - 1);
}

uint32_t tuner_choose(struct tuner *tuner)
{
    uint32_t best = best_known(tuner);
    if (tuner->builds->len)
        return best;
    appraise(tuner);
    double most = best == NONE ? -INFINITY : 0;
    for (uint32_t i = TUNE_DEFAULT + 1; i < tuner->candidates->len; i++) {
        const struct candidate_build *candidate = tuner_candidate(tuner, i);
        if (candidate->promise > most && candidate->estimated[BY_SIZE] <= tuner->limits[BY_SIZE] &&
            candidate->estimated[BY_COST] <= tuner->limits[BY_COST]) {
            best = i;
            most = candidate->promise;
        }
    }
    return best;
}
