/*
 * Fits the tuner's priors by maximum likelihood: each real build is predicted from those of its program
 * before it.
 */
#include "bench/fit/builds.h"
#include "sim/belief/correction.h"

#include <gsl/gsl_multimin.h>
#include <stdio.h>

enum { MOST_BUILDS = 32, LEAST_BUILDS = 5, ITERATIONS = 600 };
enum unknown { KEPT, SLOPE, FIRST_GAP, UNKNOWNS = FIRST_GAP + GAP_COUNT };

/*
 * A few hundred builds cannot fix every constant, so each has a log-normal prior around a guess, give or take
 * a factor of e.
 */
static const double guesses[UNKNOWNS] = {1, 0.2, 0.02, 0.02, 0.01, 0.01, 0.3, 0.01, 0.005};

/* The builds of one program and kind, with the default first. */
struct series {
    const char *program;
    size_t count;
    struct simulated_build builds[MOST_BUILDS];
    struct observation observed[MOST_BUILDS];
};
DEFINE_ARRAY(SeriesArray, struct series);

static double change_of(const double *own, const double *usual, enum quantity quantity)
{
    return log(own[quantity] / usual[quantity]);
}

static SeriesArray *series_of(const RealBuildArray *array, enum quantity quantity)
{
    const struct real_build *builds = array->at;
    SeriesArray *all = array_new(SeriesArray);
    for (guint first = 0; first < array->len; first++) {
        const struct real_build *usual = &builds[first];
        struct series series = {usual->program, 1, {{0, usual->fingerprint}}, {{0, 0}}};
        for (guint i = 0; i < array->len && series.count < MOST_BUILDS; i++) {
            if (builds[i].usual != first || i == first || builds[i].is_repeat ||
                g_str_equal(builds[i].setting, "noprofile"))
                continue;
            series.builds[series.count] = (struct simulated_build){
                change_of(builds[i].estimate, usual->estimate, quantity), builds[i].fingerprint};
            series.observed[series.count++].value = change_of(builds[i].real, usual->real, quantity);
        }
        if (series.count >= LEAST_BUILDS)
            array_push(all, series);
    }
    return all;
}

static struct prior prior_of(const gsl_vector *logarithms)
{
    struct prior prior = {
        MIN(exp(gsl_vector_get(logarithms, KEPT)), 1), exp(gsl_vector_get(logarithms, SLOPE)), {0}};
    for (size_t gap = 0; gap < GAP_COUNT; gap++)
        prior.gaps[gap] = exp(gsl_vector_get(logarithms, FIRST_GAP + gap));
    return prior;
}

struct score {
    double negative_log_likelihood;
    double error, plain_error, within, builds;
};

/* The likelihood is Student's t, so that one outlier does not widen every error bar. */
static struct score score_of(const SeriesArray *all, const struct prior *prior)
{
    const double freedom = 4;
    struct score score = {0};
    for (guint s = 0; s < all->len; s++) {
        const struct series *series = &all->at[s];
        for (size_t known = 1; known < series->count; known++) {
            struct correction *correction = correction_new(prior, series->builds, series->observed, known);
            struct belief belief = correction_apply(correction, series->builds[known]);
            correction_free(correction);
            double real = series->observed[known].value, z = (real - belief.mean) / belief.deviation;
            score.negative_log_likelihood +=
                log(belief.deviation) + ((freedom + 1) / 2 * log1p(z * z / freedom));
            score.error += fabs(real - belief.mean);
            score.plain_error += fabs(real - series->builds[known].estimate);
            score.within += fabs(z) < 2 ? 1 : 0;
            score.builds++;
        }
    }
    return score;
}

static double objective(const gsl_vector *logarithms, void *all)
{
    const struct prior prior = prior_of(logarithms);
    double sum = score_of(all, &prior).negative_log_likelihood;
    for (size_t i = 0; i < UNKNOWNS; i++)
        sum += pow(gsl_vector_get(logarithms, i) - log(guesses[i]), 2) / 2;
    return sum;
}

static struct prior fit(SeriesArray *all)
{
    gsl_vector *start = gsl_vector_alloc(UNKNOWNS), *steps = gsl_vector_alloc(UNKNOWNS);
    for (size_t i = 0; i < UNKNOWNS; i++)
        gsl_vector_set(start, i, log(guesses[i]));
    gsl_vector_set_all(steps, 0.5);
    gsl_multimin_fminimizer *simplex =
        gsl_multimin_fminimizer_alloc(gsl_multimin_fminimizer_nmsimplex2, UNKNOWNS);
    gsl_multimin_function function = {objective, UNKNOWNS, all};
    gsl_multimin_fminimizer_set(simplex, &function, start, steps);
    for (int i = 0; i < ITERATIONS && gsl_multimin_fminimizer_size(simplex) > 0.01; i++)
        gsl_multimin_fminimizer_iterate(simplex);
    struct prior prior = prior_of(simplex->x);
    gsl_multimin_fminimizer_free(simplex);
    gsl_vector_free(start);
    gsl_vector_free(steps);
    return prior;
}

static void report_prior(const RealBuildArray *builds, enum quantity quantity, const char *name)
{
    g_autoptr(SeriesArray) all = series_of(builds, quantity);
    const struct prior prior = fit(all);
    const struct score score = score_of(all, &prior);
    printf("The tuner's belief of %s, for %.0f builds from those before them: mean error %.2f points, and "
           "%.2f uncorrected; "
           "%.0f%% within two deviations\n",
           name, score.builds, 100 * score.error / score.builds, 100 * score.plain_error / score.builds,
           100 * score.within / score.builds);
    printf("    .gains_kept = %.2g,\n    .slope = %.2g,\n", prior.gains_kept, prior.slope);
    static const char *const names[GAP_COUNT] = {"BYTES",     "CALLS", "LEVELS", "ALL_LEVELS",
                                                 "ALL_CALLS", "MARKS", "ANY"};
    for (int gap = 0; gap < GAP_COUNT; gap++)
        printf("    .gaps[GAP_%s] = %.2g,\n", names[gap], prior.gaps[gap]);
}

/* By least squares through the origin, over the builds that are near enough to the default to be a result. */
static void report_line(const RealBuildArray *array)
{
    const double farthest = 0.08;
    const struct real_build *builds = array->at;
    double xx = 0, xy = 0, yy = 0, count = 0;
    for (guint i = 0; i < array->len; i++) {
        const double *usual = builds[builds[i].usual].real;
        double x = change_of(builds[i].real, usual, INSTRUCTIONS), y = change_of(builds[i].real, usual, TIME);
        if (builds[i].usual == i || builds[i].is_repeat || fabs(x) > farthest)
            continue;
        xx += x * x;
        xy += x * y;
        yy += y * y;
        count++;
    }
    printf("#define TIME_PER_INSTRUCTION %.2g\n#define TIME_SCATTER %.2g\n", xy / xx,
           sqrt((yy - (xy * xy / xx)) / count));
}

void priors_report(const RealBuildArray *builds)
{
    report_prior(builds, BYTES, "size");
    report_prior(builds, INSTRUCTIONS, "instructions");
    report_prior(builds, TIME, "time");
    report_line(builds);
}
