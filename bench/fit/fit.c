/*
 * Fits the model's weights for the least absolute relative error, by iteratively reweighted least squares. In
 * each round, an equation weighs less the further off it was, so one odd program cannot bend the rest.
 *
 * For bytes, each build gives equations for its total, for its change from the default build, and for each
 * function. For instructions and time it gives one only for the change, since a profile does not say how
 * often it sampled. That change is a ratio of two estimates, so each round is a Gauss-Newton step.
 */
#include "bench/fit/builds.h"
#include "bench/fit/least_squares.h"

#include <gsl/gsl_statistics_double.h>
#include <string.h>

/* Users act on the change, so it weighs most. */
#define CHANGE_WEIGHT 2.0
/* All the functions of a build together weigh this much. */
#define FUNCTIONS_WEIGHT 3.0
#define SMALLEST_FUNCTION 30.0
/* A relative error that is under this is as good as none. */
#define SMALL_ERROR 0.01
#define SMALL_COST_ERROR 0.005
/*
 * The weight of the prior that each weight for time equals that for instructions, when it is off by 100%. For
 * comparison, a build that is off by one point weighs 0.01.
 */
#define TIME_PRIOR_WEIGHT 0.03
/* The change of a weight by which a derivative is estimated. */
#define DIFFERENCE_STEP 1e-5

enum { SIZE_ROUNDS = 8, COST_ROUNDS = 30 };

/* The builds that take part in one fit. */
struct sample {
    const struct real_build *all;
    GPtrArray *chosen;
};

/* `small` is the error that is as good as none. */
static void add_size_equation(struct equations *equations, const struct weights *last, const double *parts,
                              double wanted, double weight, double small)
{
    double terms[CODE_PARTS], error = -wanted;
    for (int p = 0; p < CODE_PARTS; p++) {
        terms[p] = p < CODE_FIRST_SAVING ? parts[p] : -parts[p];
        error += last->size[p] * terms[p];
    }
    equations_add(equations, terms, wanted, weight / MAX(fabs(error), small));
}

static void add_function_equations(struct equations *equations, const struct weights *last,
                                   const struct real_build *build)
{
    for (guint f = 0; build->functions && f < build->functions->len; f++) {
        const struct function_row *row = &build->functions->at[f];
        double parts[CODE_PARTS];
        for (int p = 0; p < CODE_PARTS; p++)
            parts[p] = row->code.parts[p];
        /* If the real build has no such function, that says nothing about its size. */
        if (row->real > 0)
            add_size_equation(equations, last, parts, row->real, FUNCTIONS_WEIGHT / build->real[BYTES],
                              SMALL_ERROR * MAX(row->real, SMALLEST_FUNCTION));
    }
}

static void fit_bytes(struct weights *weights, const struct sample *sample)
{
    for (int round = 0; round < SIZE_ROUNDS; round++) {
        struct equations equations = {.count = CODE_PARTS};
        for (guint b = 0; b < sample->chosen->len; b++) {
            const struct real_build *build = sample->chosen->pdata[b];
            const struct real_build *usual = &sample->all[build->usual];
            double own[CODE_PARTS], change[CODE_PARTS];
            for (int p = 0; p < CODE_PARTS; p++) {
                own[p] = build->run.terms.size[p] / build->real[BYTES];
                change[p] = own[p] - (usual->run.terms.size[p] / usual->real[BYTES]);
            }
            add_size_equation(&equations, weights, own, 1, 1, SMALL_ERROR);
            add_size_equation(&equations, weights, change, 0, CHANGE_WEIGHT, SMALL_ERROR);
            add_function_equations(&equations, weights, build);
        }
        equations_solve(&equations, weights->size);
    }
}

static struct model model_of(const struct weights *weights, const struct simulation *run,
                             double library_share)
{
    struct model model = model_with(weights);
    model_weigh_library(&model, library_share, &run->baseline);
    return model;
}

/*
 * Two profiles of one program may have taken different numbers of samples, so a cost is for each unit of
 * work.
 */
static double cost_of(const struct model *model, enum cost cost, const struct simulation *run)
{
    return model_cost(model, cost, &run->terms) / run->terms.work.instructions;
}

static double cost_change(const struct weights *weights, enum cost cost, const struct real_build *build,
                          const struct real_build *usual)
{
    const struct model own = model_of(weights, &build->run, build->library_share),
                       other = model_of(weights, &usual->run, usual->library_share);
    return cost_of(&own, cost, &build->run) / cost_of(&other, cost, &usual->run);
}

/*
 * The unknowns are the overhead's weights and then the library's. For instructions, the library's is 1 by
 * definition.
 */
static double *cost_weight(struct weights *weights, enum cost cost, size_t index)
{
    return index < OVERHEAD_PARTS ? &weights->costs[cost].overhead[index] : &weights->costs[cost].library;
}

static void add_cost_equation(struct equations *equations, const struct weights *last, enum cost cost,
                              const struct real_build *build, const struct real_build *usual)
{
    double change = cost_change(last, cost, build, usual), slopes[MOST_UNKNOWNS];
    double error = (build->real[cost] / usual->real[cost]) - change, wanted = error;
    for (size_t i = 0; i < equations->count; i++) {
        struct weights nudged = *last;
        double *weight = cost_weight(&nudged, cost, i), before = *weight;
        *weight += DIFFERENCE_STEP;
        slopes[i] = (cost_change(&nudged, cost, build, usual) - change) / DIFFERENCE_STEP;
        wanted += slopes[i] * before;
    }
    equations_add(equations, slopes, wanted, 1 / MAX(fabs(error), SMALL_COST_ERROR));
}

/*
 * Times are noisy, and one program may be all that shows a part. So each weight is pulled towards that for
 * instructions.
 */
static void add_time_prior(struct equations *equations, struct weights *weights)
{
    for (size_t i = 0; i < equations->count; i++) {
        double usual = *cost_weight(weights, COST_INSTRUCTIONS, i), terms[MOST_UNKNOWNS] = {0};
        terms[i] = usual > 0 ? 1 / usual : 0;
        equations_add(equations, terms, 1, TIME_PRIOR_WEIGHT);
    }
}

/* Each round moves the weights only half way, which keeps them from oscillating. */
static void fit_cost(struct weights *weights, enum cost cost, const struct sample *sample)
{
    weights->costs[cost] =
        cost == COST_TIME ? weights->costs[COST_INSTRUCTIONS] : (struct cost_weights){.library = 1};
    for (int round = 0; round < COST_ROUNDS; round++) {
        struct equations equations = {.count = OVERHEAD_PARTS + (cost == COST_TIME)};
        for (guint b = 0; b < sample->chosen->len; b++) {
            const struct real_build *build = sample->chosen->pdata[b];
            add_cost_equation(&equations, weights, cost, build, &sample->all[build->usual]);
        }
        if (cost == COST_TIME)
            add_time_prior(&equations, weights);
        double solved[MOST_UNKNOWNS];
        for (size_t i = 0; i < equations.count; i++)
            solved[i] = *cost_weight(weights, cost, i);
        equations_solve(&equations, solved);
        for (size_t i = 0; i < equations.count; i++) {
            double *weight = cost_weight(weights, cost, i);
            *weight = round + 1 < COST_ROUNDS ? (*weight + solved[i]) / 2 : solved[i];
        }
    }
}

/* The median, over the default builds. */
static double fit_library_call(const struct weights *weights, const struct sample *sample)
{
    g_autoptr(DoubleArray) each = array_new(DoubleArray);
    for (guint b = 0; b < sample->chosen->len; b++) {
        const struct real_build *build = sample->chosen->pdata[b];
        double calls = build->run.terms.work.library_calls;
        if (build == &sample->all[build->usual] && calls > 0)
            array_push(each,
                       model_of(weights, &build->run, build->library_share).library_instructions / calls);
    }
    return gsl_stats_median(each->at, 1, each->len);
}

struct weights builds_fit(const RealBuildArray *array, const char *left_out)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    const struct sample sample = {array->at, chosen};
    for (guint i = 0; i < array->len; i++)
        if (sample.all[i].program != left_out && !sample.all[i].is_repeat)
            g_ptr_array_add(chosen, (void *)&sample.all[i]);
    /* AArch64's builds cannot be timed under qemu, and their profiles give too rough a measure of work. */
    struct weights weights = x86_weights;
    memset(weights.size, 0, sizeof weights.size);
    fit_bytes(&weights, &sample);
    if (sample.all->for_aarch64) {
        /* None of them is for `minsize` either. */
        weights.size[CODE_COPIED_MINSIZE] =
            weights.size[CODE_COPIED] * x86_weights.size[CODE_COPIED_MINSIZE] / x86_weights.size[CODE_COPIED];
        return weights;
    }
    fit_cost(&weights, COST_INSTRUCTIONS, &sample);
    fit_cost(&weights, COST_TIME, &sample);
    weights.library_call = fit_library_call(&weights, &sample);
    return weights;
}

static void estimate_run(double *figures, const struct weights *weights, const struct simulation *run,
                         double library_share)
{
    const struct model model = model_of(weights, run, library_share);
    figures[BYTES] = model_bytes(&model, &run->terms);
    for (enum cost cost = 0; cost < COSTS; cost++)
        figures[cost] = cost_of(&model, cost, run);
}

static void estimate(struct real_build *build, const struct weights *weights)
{
    estimate_run(build->estimate, weights, &build->run, build->library_share);
    estimate_run(build->unrecorded, weights, &build->run, NAN);
    build->guess[BYTES] = build->guess[INSTRUCTIONS] = build->guess[TIME] = NAN;
    if (build->guessed.terms.work.instructions > 0)
        estimate_run(build->guess, weights, &build->guessed, NAN);
    const struct model model = model_with(weights);
    build->function_error = build->functions ? 0 : NAN;
    for (guint f = 0; build->functions && f < build->functions->len; f++) {
        const struct function_row *row = &build->functions->at[f];
        build->function_error +=
            fabs(MAX(model_function_bytes(&model, &row->code), 0) - row->real) / build->real[BYTES];
    }
}

void builds_estimate(RealBuildArray *array)
{
    struct real_build *builds = array->at;
    struct weights weights = {0};
    for (guint i = 0; i < array->len; i++) {
        if (!i || builds[i].program != builds[i - 1].program)
            weights = builds_fit(array, builds[i].program);
        estimate(&builds[i], &weights);
    }
}
