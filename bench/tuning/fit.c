/*
 * fit-tuner STUDY TUNED prints a run as a line of JSON, and fit-tuner RUNS fits the tuner's constants to a
 * file of such lines: those under which each build was likeliest, given the builds before it.
 */
#include "bench/fit/builds.h"
#include "bench/tuning/runs.h"
#include "sim/tune/parts.h"

#include <gsl/gsl_multimin.h>
#include <stdio.h>

enum { MOST_BUILDS = 32, ITERATIONS = 1500 };
enum unknown { KEPT, GAIN_SLOPE, LOSS_SLOPE, NOISE, TRUST, BYTES_GAP, CALLS_GAP, WORK_GAP, UNKNOWNS };

/* A hundred builds cannot fix every constant, so each is held to a guess, give or take a factor of e. */
static const double guesses[JUDGED][UNKNOWNS] = {[BY_SIZE] = {1, 0.1, 0.1, 0.003, 0.5, 0.05, 0.01, 0.01},
                                                 [BY_COST] = {1, 0.3, 0.3, 0.001, 0.5, 0.01, 0.03, 0.05}};

struct problem {
    const json_t *runs;
    int by;
    const char *left_out, *only;                        /* programs; each may be NULL */
    double absolute_error, plain_error, builds, within; /* sums, over the builds that were predicted */
};

static struct doubts doubts_of(const gsl_vector *logarithms)
{
    double x[UNKNOWNS];
    for (size_t i = 0; i < UNKNOWNS; i++)
        x[i] = exp(gsl_vector_get(logarithms, i));
    return (struct doubts){
        {MIN(x[KEPT], 1), x[GAIN_SLOPE], x[LOSS_SLOPE], x[NOISE]},
        MIN(x[TRUST], 1),
        {[GAP_BYTES] = x[BYTES_GAP], [GAP_CALLS] = x[CALLS_GAP], [GAP_WORK] = x[WORK_GAP]}};
}

static const json_t *field(const json_t *builds, size_t build, const char *key)
{
    return json_object_get(json_array_get(builds, build), key);
}

static double item(const json_t *list, int index)
{
    return json_number_value(json_array_get(list, (size_t)index));
}

/* Of build `known`, from those before it. */
static struct belief predict(const json_t *builds, size_t known, int by, const struct doubts *doubts)
{
    double estimated[MOST_BUILDS], measured[MOST_BUILDS], distances[MOST_BUILDS * MOST_BUILDS];
    for (size_t i = 0; i <= known; i++) {
        double plain = item(field(builds, i, "plain"), by);
        estimated[i] = plain + (doubts->lesson_trust *
                                (item(json_array_get(field(builds, i, "taught"), known - 1), by) - plain));
        measured[i] = item(field(builds, i, "measured"), by);
        for (size_t other = 0; other < known; other++) {
            const json_t *gaps = json_array_get(field(builds, i, "gaps"), other);
            distances[(i * known) + other] = doubts_distance(
                doubts, (double[]){item(gaps, GAP_BYTES), item(gaps, GAP_CALLS), item(gaps, GAP_WORK)});
        }
    }
    struct correction *correction = correction_new(doubts->model, estimated, measured, distances, known);
    struct belief belief = correction_apply(correction, estimated[known], &distances[known * known]);
    correction_free(correction);
    return belief;
}

/* The negative logarithm of the likelihood, with Student's tails: one wild build must not widen every bar. */
static double surprise(const gsl_vector *logarithms, void *data)
{
    const double freedom = 4;
    struct problem *problem = data;
    const struct doubts doubts = doubts_of(logarithms);
    double sum = 0;
    for (size_t i = 0; i < UNKNOWNS; i++)
        sum += pow(gsl_vector_get(logarithms, i) - log(guesses[problem->by][i]), 2) / 2;
    for (size_t r = 0; r < json_array_size(problem->runs); r++) {
        const char *program = json_string_value(field(problem->runs, r, "program"));
        const json_t *builds = field(problem->runs, r, "builds");
        if (!g_strcmp0(program, problem->left_out) || (problem->only && g_strcmp0(program, problem->only)))
            continue;
        for (size_t known = 1; known < MIN(json_array_size(builds), MOST_BUILDS); known++) {
            struct belief belief = predict(builds, known, problem->by, &doubts);
            double real = item(field(builds, known, "measured"), problem->by),
                   z = (real - belief.mean) / belief.deviation;
            sum += log(belief.deviation) + ((freedom + 1) / 2 * log1p(z * z / freedom));
            problem->absolute_error += fabs(real - belief.mean);
            problem->plain_error += fabs(real - item(field(builds, known, "plain"), problem->by));
            problem->within += fabs(z) < 2 ? 1 : 0;
            problem->builds++;
        }
    }
    return sum;
}

static gsl_vector *fit(struct problem problem)
{
    gsl_vector *start = gsl_vector_alloc(UNKNOWNS), *steps = gsl_vector_alloc(UNKNOWNS);
    for (size_t i = 0; i < UNKNOWNS; i++)
        gsl_vector_set(start, i, log(guesses[problem.by][i]));
    gsl_vector_set_all(steps, 0.5);
    gsl_multimin_fminimizer *simplex =
        gsl_multimin_fminimizer_alloc(gsl_multimin_fminimizer_nmsimplex2, UNKNOWNS);
    gsl_multimin_function function = {surprise, UNKNOWNS, &problem};
    gsl_multimin_fminimizer_set(simplex, &function, start, steps);
    for (int i = 0; i < ITERATIONS && gsl_multimin_fminimizer_size(simplex) > 0.003; i++)
        gsl_multimin_fminimizer_iterate(simplex);
    gsl_vector_memcpy(start, simplex->x);
    gsl_multimin_fminimizer_free(simplex);
    gsl_vector_free(steps);
    return start;
}

/* A program's runs lie side by side. */
static void report(const json_t *runs, int by)
{
    struct problem tested = {runs, .by = by};
    for (size_t r = 0; r < json_array_size(runs); r++) {
        const char *program = json_string_value(field(runs, r, "program"));
        if (!g_strcmp0(program, tested.only))
            continue;
        gsl_vector *others = fit((struct problem){runs, by, .left_out = program});
        tested.only = program;
        surprise(others, &tested);
        gsl_vector_free(others);
    }
    printf("%s, %.0f builds with their program left out: mean error %.2f points, and %.2f uncorrected; "
           "%.0f%% within two deviations\n",
           by == BY_SIZE ? "Size" : "Cost", tested.builds, 100 * tested.absolute_error / tested.builds,
           100 * tested.plain_error / tested.builds, 100 * tested.within / tested.builds);
    gsl_vector *all = fit((struct problem){runs, .by = by});
    const struct doubts doubts = doubts_of(all);
    printf("    [%s] = {{%.2g, %.2g, %.2g, %.2g}, %.2g, {%.2g, %.2g, %.2g}},\n",
           by == BY_SIZE ? "BY_SIZE" : "BY_COST", doubts.model.gains_kept, doubts.model.gain_slope,
           doubts.model.loss_slope, doubts.model.noise, doubts.lesson_trust, doubts.gaps[GAP_BYTES],
           doubts.gaps[GAP_CALLS], doubts.gaps[GAP_WORK]);
    gsl_vector_free(all);
}

static bool fit_file(const char *path, struct error *err)
{
    g_auto(GStrv) lines = table_lines(path, err);
    json_auto_t *runs = json_array();
    for (char **line = lines; line && *line && **line; line++)
        if (json_array_append_new(runs, json_loads(*line, 0, NULL)))
            return error_at(err, path, json_array_size(runs) + 1, "this line is not JSON");
    for (int by = 0; lines && by < JUDGED; by++)
        report(runs, by);
    return lines;
}

int main(int argc, char **argv)
{
    struct error err = {"usage: fit-tuner RUNS | fit-tuner STUDY TUNED"};
    json_auto_t *builds = argc == 3 ? run_read(argv[1], argv[2], &err) : NULL;
    if (builds)
        return json_dumpf(builds, stdout, JSON_COMPACT | JSON_REAL_PRECISION(4)) != 0;
    if (argc == 2 && fit_file(argv[1], &err))
        return 0;
    fprintf(stderr, "fit-tuner: %s\n", err.message);
    return 1;
}
