/*
 * Bayesian optimisation under a limit, with the simulator as the prior. A seeded evolution fills a pool with
 * simulated settings. For each, the builds so far give a belief of its real size and cost, and from that its
 * promise: the gain to expect, times its chance of keeping to the limits. The most promising are both the
 * parents of the next generation and the next to be built.
 */
#include "sim/tune/tune.h"

#include "inliner/pipeline/frames.h"
#include "inliner/step_options.h"
#include "sim/batch.h"
#include "sim/export/flags.h"
#include "sim/tune/climb.h"
#include "sim/tune/parts.h"

#include <string.h>

enum {
    GENERATION = 24,      /* children that are simulated at once */
    PARENTS = 6,          /* the most promising candidates, which breed */
    PARENT_BASES = 4,     /* as does the best of each of this many policies */
    SCATTERED_ONE_IN = 5, /* of the first search's points lie anywhere */
};

/* The chances that a child takes another policy, and that any one parameter moves. */
#define SWITCH_CHANCE 0.15
#define CHILD_MOVE_CHANCE 0.25
#define SCATTERED_MOVE_CHANCE 0.6
/* How far a child's parameters move, as a share of their range, and the chance of the shorter step. */
#define SHORT_REACH 0.1
#define LONG_REACH 0.35
#define SHORT_CHANCE 0.5

/* Of the logarithms. bench/tuning/constants prints these. */
const struct doubts tuner_doubts[JUDGED] = {
    [BY_SIZE] = {{0.98, 0.084, 0.11, 0.0015}, 0.72, {0.079, 0.0094, 0.021}},
    [BY_COST] = {{0.64, 0.43, 0.39, 0.00028}, 0.033, {0.015, 0.011, 0.02}},
};

/* The power of the chance. A build that gains more than predicted tends to pay for it, so long shots miss. */
#define CAUTION 3
/* Stands for the best so far while nothing keeps to the limits: anything within them is a gain. */
#define NO_INCUMBENT 1.0
/* Ratios this close are equal but for rounding. */
#define ROUNDING 1e-12

/* With a `parent` that was tuned by call, the child keeps its orders. */
static void add_candidate(struct tuner *tuner, GArray *fresh, struct spot spot,
                          const struct candidate_build *parent)
{
    struct candidate_build candidate = {
        .spot = spot, .setting = space_setting(&tuner->space, &spot), .origin = NONE, .lesson = NONE};
    bool vetoes_only = parent && parent->setting.policy != &policy_listed;
    if (parent && parent->setting.orders &&
        !(vetoes_only && setting_always_needs_profile(&candidate.setting))) {
        candidate.setting = setting_with_orders(&candidate.setting, parent->setting.orders, vetoes_only);
        candidate.origin = parent->origin;
        candidate.moves = parent->moves;
    }
    g_autofree char *spec = setting_spec(&candidate.setting);
    if (g_hash_table_add(tuner->seen, g_strdup_printf("%s %p", spec, (const void *)candidate.setting.orders)))
        g_array_append_val(fresh, candidate);
}

static double log_ratio(double part, double whole)
{
    return part > 0 && whole > 0 ? log(part / whole) : 0;
}

/* `usual` is the run of LLVM's default. */
static void take_run(const struct tuner *tuner, struct candidate_build *candidate,
                     const struct runner *runner, const struct totals *usual)
{
    candidate->totals = runner->totals;
    candidate->needs_profile = setting_needs_profile(&runner->applied);
    candidate->fingerprint = fingerprint_of(runner);
    candidate->ledger = tuner->options.by_function ? ledger_of(runner) : NULL;
    candidate->estimated[BY_SIZE] = log_ratio(candidate->totals.text_bytes, usual->text_bytes);
    candidate->estimated[BY_COST] = log_ratio(candidate->totals.instructions, usual->instructions);
}

void tuner_adopt(struct tuner *tuner, struct candidate_build candidate, const struct runner *runner)
{
    candidate.lesson = NONE;
    take_run(tuner, &candidate, runner, &tuner_candidate(tuner, TUNE_DEFAULT)->totals);
    g_array_append_val(tuner->candidates, candidate);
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
    take_run(generation->tuner, &generation->candidates[index], runner,
             &tuner_candidate(generation->tuner, TUNE_DEFAULT)->totals);
    generation->stopped |= options->on_point && !options->on_point(options->data);
    return !generation->stopped;
}

/* A setting that fails in the simulator is no candidate. False if told to stop. */
static bool simulate(struct tuner *tuner, GArray *fresh)
{
    struct generation generation = {.tuner = tuner, .candidates = ELEMENTS(fresh, struct candidate_build)};
    struct batch batch = {.count = fresh->len,
                          .jobs = tuner->options.jobs,
                          .data = &generation,
                          .setting = setting_of,
                          .done = keep_totals,
                          .skip_failures = true};
    struct error unused;
    batch_each(tuner->testbed, &batch, &unused);
    for (guint i = 0; i < fresh->len; i++)
        if (generation.candidates[i].fingerprint)
            g_array_append_val(tuner->candidates, generation.candidates[i]);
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

struct tuner *tuner_new(struct testbed *testbed, const struct setting *bases, size_t base_count,
                        const struct tune_options *options, struct error *err)
{
    for (size_t i = 0; i < base_count; i++)
        if (!can_hand_back(testbed, &bases[i], err))
            return NULL;
    struct candidate_build usual = {
        .setting = setting_default_for(&policy_llvm, bases), .origin = NONE, .lesson = NONE};
    g_autoptr(Runner) runner = runner_new(testbed);
    if (!runner_run(runner, &usual.setting, err))
        return NULL;
    struct tuner *tuner = g_new(struct tuner, 1);
    *tuner = (struct tuner){.testbed = testbed,
                            .options = *options,
                            .space = {.bases = ARRAY_OF(struct setting),
                                      .hot_count = runner->totals.hot_count,
                                      .cold_count = runner->totals.cold_count,
                                      .allow_accurate = options->allow_accurate,
                                      .fixed = step_options_params(testbed->program)},
                            .candidates = ARRAY_OF(struct candidate_build),
                            .builds = ARRAY_OF(uint32_t),
                            .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            .random = gsl_rng_alloc(gsl_rng_mt19937),
                            .lessons = lessons_new(testbed),
                            .taught = ARRAY_OF(struct taught_build),
                            .orders = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    take_run(tuner, &usual, runner, &runner->totals);
    tuner->default_is_barred = pipeline_worst_frame(runner->pipeline, bases->values[P_MAX_FRAME]) != NONE;
    /* The default's own base comes last, and is not searched. */
    g_array_append_vals(tuner->space.bases, bases, (guint)base_count);
    g_array_append_val(tuner->space.bases, usual.setting);
    usual.spot = space_origin(&tuner->space, (uint32_t)base_count);
    add_candidate(tuner, tuner->candidates, usual.spot, NULL);
    *tuner_candidate(tuner, TUNE_DEFAULT) = usual;
    set_limits(tuner, usual.totals.bloat);
    return tuner;
}

void tuner_free(struct tuner *tuner)
{
    if (!tuner)
        return;
    for (uint32_t i = 0; i < tuner->candidates->len; i++) {
        g_free(tuner_candidate(tuner, i)->fingerprint);
        g_clear_pointer(&tuner_candidate(tuner, i)->ledger, g_array_unref);
    }
    for (guint i = 0; i < tuner->taught->len; i++) {
        g_array_unref(ELEMENTS(tuner->taught, struct taught_build)[i].orders);
        g_free(ELEMENTS(tuner->taught, struct taught_build)[i].spans);
    }
    g_array_unref(tuner->taught);
    g_ptr_array_unref(tuner->orders);
    lessons_free(tuner->lessons);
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

double tuner_outcome(const struct tuner *tuner, uint32_t index, int by)
{
    return log_ratio(tuner_candidate(tuner, index)->measured[by],
                     tuner_candidate(tuner, TUNE_DEFAULT)->measured[by]);
}

uint32_t tuner_best_known(const struct tuner *tuner)
{
    int by = (int)tuner->options.goal;
    uint32_t best = NONE;
    for (uint32_t i = 0; i < tuner->candidates->len; i++) {
        if (!is_known(tuner, i) || (i == TUNE_DEFAULT && tuner->default_is_barred) ||
            tuner_outcome(tuner, i, BY_SIZE) > tuner->limits[BY_SIZE] ||
            tuner_outcome(tuner, i, BY_COST) > tuner->limits[BY_COST])
            continue;
        if (best == NONE || tuner_outcome(tuner, i, by) < tuner_outcome(tuner, best, by))
            best = i;
    }
    return best;
}

static double estimate_of(const struct tuner *tuner, uint32_t index, int by)
{
    double plain = tuner_candidate(tuner, index)->estimated[by],
           taught = tuner_candidate(tuner, index)->taught[by];
    return lessons_count(tuner->lessons) ? plain + (tuner_doubts[by].lesson_trust * (taught - plain)) : plain;
}

double doubts_distance(const struct doubts *doubts, const double gaps[GAP_COUNT])
{
    double variance = 0;
    for (int gap = 0; gap < GAP_COUNT; gap++)
        variance += doubts->gaps[gap] * doubts->gaps[gap] * gaps[gap];
    return variance;
}

static void measure_distances(const struct tuner *tuner, const GArray *known, uint32_t index, int by,
                              double *distances)
{
    for (guint i = 0; i < known->len; i++) {
        double gaps[GAP_COUNT];
        fingerprint_gaps(tuner_candidate(tuner, index)->fingerprint,
                         tuner_candidate(tuner, ELEMENTS(known, uint32_t)[i])->fingerprint, gaps);
        distances[i] = doubts_distance(&tuner_doubts[by], gaps);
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
        measured[i] = tuner_outcome(tuner, index, by);
        measure_distances(tuner, known, index, by, &distances[i * count]);
    }
    struct correction *correction =
        correction_new(tuner_doubts[by].model, estimated, measured, distances, count);
    for (uint32_t i = tuner->believed; i < tuner->candidates->len; i++) {
        struct candidate_build *candidate = tuner_candidate(tuner, i);
        if (candidate->state != TRIAL_SIMULATED)
            continue;
        measure_distances(tuner, known, i, by, distances);
        candidate->beliefs[by] = correction_apply(correction, estimate_of(tuner, i, by), distances);
    }
    correction_free(correction);
}

static void apply_lessons(struct tuner *tuner)
{
    struct estimate usual = lessons_total(tuner->lessons, tuner_candidate(tuner, TUNE_DEFAULT)->ledger);
    for (uint32_t i = tuner->believed; i < tuner->candidates->len; i++) {
        struct candidate_build *candidate = tuner_candidate(tuner, i);
        struct estimate own = lessons_total(tuner->lessons, candidate->ledger);
        candidate->taught[BY_SIZE] = log_ratio(own.bytes, usual.bytes);
        candidate->taught[BY_COST] = log_ratio(own.instructions, usual.instructions);
    }
}

/* A candidate's promise is what it is expected to gain, weighed by its chance of keeping to the limits. */
void tuner_appraise(struct tuner *tuner)
{
    g_autoptr(GArray) known = ARRAY_OF(uint32_t);
    for (uint32_t i = 0; i < tuner->candidates->len; i++)
        if (is_known(tuner, i))
            g_array_append_val(known, i);
    if (lessons_count(tuner->lessons))
        apply_lessons(tuner);
    update_beliefs(tuner, known, BY_SIZE);
    update_beliefs(tuner, known, BY_COST);
    tuner->believed = tuner->candidates->len;
    int by = (int)tuner->options.goal;
    uint32_t best = tuner_best_known(tuner);
    double incumbent = best == NONE ? NO_INCUMBENT : tuner_outcome(tuner, best, by);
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
    tuner_appraise(tuner);
    g_autoptr(GArray) ranked = ARRAY_OF(uint32_t);
    for (uint32_t i = TUNE_DEFAULT + 1; i < tuner->candidates->len; i++)
        if (tuner_candidate(tuner, i)->state != TRIAL_FAILED)
            g_array_append_val(ranked, i);
    g_array_sort_with_data(ranked, by_promise, tuner);
    GArray *parents = ARRAY_OF(uint32_t);
    g_autofree bool *present = g_new0(bool, tuner->space.bases->len);
    for (guint i = 0, bases = 0; i < ranked->len; i++) {
        const struct spot *spot = &tuner_candidate(tuner, ELEMENTS(ranked, uint32_t)[i])->spot;
        if (i < PARENTS || (!present[spot->base] && bases < PARENT_BASES))
            g_array_append_val(parents, ELEMENTS(ranked, uint32_t)[i]);
        bases += !present[spot->base];
        present[spot->base] = true;
    }
    return parents;
}

static void add_child(struct tuner *tuner, GArray *fresh, const GArray *parents)
{
    gsl_rng *random = tuner->random;
    const struct candidate_build *parent =
        tuner_candidate(tuner, ELEMENTS(parents, uint32_t)[gsl_rng_uniform_int(random, parents->len)]);
    struct spot spot = parent->spot;
    /* What suits the CGSCC inliner after one policy is a good start for another. */
    if (gsl_rng_uniform(random) < SWITCH_CHANCE)
        spot.base = (uint32_t)gsl_rng_uniform_int(random, tuner->space.bases->len - 1);
    double reach = gsl_rng_uniform(random) < SHORT_CHANCE ? SHORT_REACH : LONG_REACH;
    add_candidate(tuner, fresh, space_move(&tuner->space, spot, CHILD_MOVE_CHANCE, reach, random), parent);
}

void tuner_search(struct tuner *tuner, size_t points)
{
    uint32_t bases = tuner->space.bases->len - 1;
    /* The first search begins with each base as it is, and then with settings from all over. */
    size_t scattered = tuner->candidates->len == 1 ? MAX(points / SCATTERED_ONE_IN, bases) : 0;
    g_autoptr(GArray) fresh = ARRAY_OF(struct candidate_build);
    for (size_t i = 0; i < scattered; i++) {
        struct spot origin = space_origin(&tuner->space, (uint32_t)(i % bases));
        add_candidate(tuner, fresh,
                      i < bases ? origin
                                : space_move(&tuner->space, origin, SCATTERED_MOVE_CHANCE, 1, tuner->random),
                      NULL);
    }
    for (size_t spent = scattered; simulate(tuner, fresh) && spent < points;) {
        g_autoptr(GArray) parents = pick_parents(tuner);
        g_array_set_size(fresh, 0);
        if (!parents->len)
            return;
        for (int i = 0; i < GENERATION && spent < points; i++, spent++)
            add_child(tuner, fresh, parents);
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

/*
 * The first base is the candidate after the default, unless it is the default itself or fails in the
 * simulator. NONE then, and once it is built.
 */
static uint32_t unbuilt_first_base(const struct tuner *tuner)
{
    const uint32_t index = TUNE_DEFAULT + 1;
    if (index >= tuner->candidates->len || tuner_candidate(tuner, index)->state != TRIAL_SIMULATED)
        return NONE;
    g_autofree char *base = setting_spec(ELEMENTS(tuner->space.bases, struct setting)),
                    *spec = setting_spec(&tuner_candidate(tuner, index)->setting);
    return g_str_equal(base, spec) ? index : NONE;
}

uint32_t tuner_propose(struct tuner *tuner)
{
    tuner_appraise(tuner);
    uint32_t base = tuner->options.base_first ? unbuilt_first_base(tuner) : NONE;
    if (base != NONE)
        return base;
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

void tuner_suppose(struct tuner *tuner, uint32_t index)
{
    double expected[JUDGED] = {1, 1};
    for (int by = 0; by < JUDGED && index != TUNE_DEFAULT; by++)
        expected[by] = tuner_candidate(tuner, TUNE_DEFAULT)->measured[by] *
                       exp(tuner_candidate(tuner, index)->beliefs[by].mean);
    tuner_learn(tuner, index, expected);
}

void tuner_forget(struct tuner *tuner, guint builds)
{
    while (tuner->builds->len > builds) {
        struct candidate_build *candidate = tuner_candidate(tuner, ARRAY_POP(tuner->builds, uint32_t));
        candidate->state = TRIAL_SIMULATED;
        memset(candidate->measured, 0, sizeof candidate->measured);
    }
    tuner->believed = 0;
}

void tuner_learn_baseline(struct tuner *tuner, double size)
{
    set_limits(tuner, (tuner_candidate(tuner, TUNE_DEFAULT)->measured[BY_SIZE] / size) - 1);
}

uint32_t tuner_choose(struct tuner *tuner)
{
    uint32_t best = tuner_best_known(tuner);
    if (tuner->builds->len)
        return best;
    tuner_appraise(tuner);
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
