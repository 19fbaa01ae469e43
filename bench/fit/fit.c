/*
 * Both estimates are fitted for the least absolute error, in relative terms: by rounds of least squares, in
 * which an equation weighs less the further off it was. One odd program then cannot bend the rest.
 *
 * For bytes, a build asks that its total is right, that its change from the default build is, and that each
 * function is. For instructions it can ask only for the change, since a profile does not say how often it
 * sampled. That is a ratio of two estimates, so each round is a Gauss-Newton step.
 */
#include "bench/fit/builds.h"

#include <gsl/gsl_multifit.h>
#include <string.h>

/* Users act on the change, so it weighs most. */
#define CHANGE_WEIGHT 2.0
/* All the functions of a build together weigh this much. */
#define FUNCTIONS_WEIGHT 3.0
#define SMALLEST_FUNCTION 30.0
/* A relative error that is under this is as good as none. */
#define SMALL_ERROR 0.01

enum { ROUNDS = 8 };

struct equations {
    size_t unknowns;
    GArray *terms, *wanted, *weights; /* of double; `unknowns` terms for each equation */
};

static struct equations equations_new(size_t unknowns)
{
    return (struct equations){unknowns, ARRAY_OF(double), ARRAY_OF(double), ARRAY_OF(double)};
}

static void add_equation(struct equations *equations, const double *terms, double wanted, double weight)
{
    g_array_append_vals(equations->terms, terms, (guint)equations->unknowns);
    g_array_append_val(equations->wanted, wanted);
    g_array_append_val(equations->weights, weight);
}

/* Frees them too. */
static void solve(struct equations *equations, double *constants)
{
    size_t rows = equations->wanted->len, count = equations->unknowns;
    gsl_matrix_view terms = gsl_matrix_view_array(ELEMENTS(equations->terms, double), rows, count);
    gsl_vector_view wanted = gsl_vector_view_array(ELEMENTS(equations->wanted, double), rows),
                    weights = gsl_vector_view_array(ELEMENTS(equations->weights, double), rows),
                    result = gsl_vector_view_array(constants, count);
    gsl_matrix *covariance = gsl_matrix_alloc(count, count);
    gsl_multifit_linear_workspace *workspace = gsl_multifit_linear_alloc(rows, count);
    gsl_multifit_wlinear(&terms.matrix, &weights.vector, &wanted.vector, &result.vector, covariance,
                         &(double){0}, workspace);
    gsl_multifit_linear_free(workspace);
    gsl_matrix_free(covariance);
    g_array_unref(equations->terms);
    g_array_unref(equations->wanted);
    g_array_unref(equations->weights);
}

/* `small` is the error that is as good as none. */
static void ask(struct equations *equations, const struct model *last, const double *terms, double wanted,
                double weight, double small)
{
    double error = -wanted;
    for (int p = 0; p < CODE_PARTS; p++)
        error += last->size[p] * terms[p];
    add_equation(equations, terms, wanted, weight / MAX(fabs(error), small));
}

static void ask_for_functions(struct equations *equations, const struct model *last,
                              const struct real_build *build)
{
    for (guint f = 0; build->functions && f < build->functions->len; f++) {
        const struct function_row *row = &ELEMENTS(build->functions, struct function_row)[f];
        double terms[CODE_PARTS];
        for (int p = 0; p < CODE_PARTS; p++)
            terms[p] = row->code.parts[p];
        ask(equations, last, terms, row->real, FUNCTIONS_WEIGHT / build->real[BYTES],
            SMALL_ERROR * MAX(row->real, SMALLEST_FUNCTION));
    }
}

static void ask_for_bytes(struct equations *equations, const struct model *last,
                          const struct real_build *build, const struct real_build *usual)
{
    double own[CODE_PARTS], change[CODE_PARTS];
    for (int p = 0; p < CODE_PARTS; p++) {
        own[p] = build->terms.size[p] / build->real[BYTES];
        change[p] = own[p] - (usual->terms.size[p] / usual->real[BYTES]);
    }
    ask(equations, last, own, 1, 1, SMALL_ERROR);
    ask(equations, last, change, 0, CHANGE_WEIGHT, SMALL_ERROR);
    ask_for_functions(equations, last, build);
}

static void ask_for_instructions(struct equations *equations, const struct model *last,
                                 const struct real_build *build, const struct real_build *usual)
{
    double unit = model_instructions(last, &usual->terms), slopes[OVERHEAD_PARTS];
    double ratio = model_instructions(last, &build->terms) / unit;
    double error = (build->real[INSTRUCTIONS] / usual->real[INSTRUCTIONS]) - ratio, wanted = error;
    for (int p = 0; p < OVERHEAD_PARTS; p++) {
        slopes[p] = (build->terms.overhead[p] - (ratio * usual->terms.overhead[p])) / unit;
        wanted += slopes[p] * last->overhead[p];
    }
    add_equation(equations, slopes, wanted, 1 / MAX(fabs(error), SMALL_ERROR));
}

struct model builds_fit(const GArray *array, const char *left_out)
{
    const struct real_build *builds = ELEMENTS(array, struct real_build);
    struct model model = {.size_gain = 1, .speed_gain = 1, .size_scale = 1};
    for (int round = 0; round < ROUNDS; round++) {
        struct equations bytes = equations_new(CODE_PARTS), instructions = equations_new(OVERHEAD_PARTS);
        for (guint i = 0; i < array->len; i++) {
            if (builds[i].program == left_out)
                continue;
            ask_for_bytes(&bytes, &model, &builds[i], &builds[builds[i].usual]);
            ask_for_instructions(&instructions, &model, &builds[i], &builds[builds[i].usual]);
        }
        solve(&bytes, model.size);
        solve(&instructions, model.overhead);
    }
    /* Its profiles are by line, and give too rough a measure of work to fit those. */
    if (builds->for_aarch64)
        memcpy(model.overhead, default_model.overhead, sizeof model.overhead);
    return model;
}

static void estimate(struct real_build *build, const struct model *model)
{
    build->estimate[BYTES] = model_bytes(model, &build->terms);
    build->estimate[INSTRUCTIONS] = model_instructions(model, &build->terms);
    build->guess[BYTES] = model_bytes(model, &build->guessed_terms);
    build->guess[INSTRUCTIONS] = model_instructions(model, &build->guessed_terms);
    build->function_error = build->functions ? 0 : NAN;
    for (guint f = 0; build->functions && f < build->functions->len; f++) {
        const struct function_row *row = &ELEMENTS(build->functions, struct function_row)[f];
        build->function_error +=
            fabs(model_function_bytes(model, &row->code) - row->real) / build->real[BYTES];
    }
}

void builds_estimate(GArray *array)
{
    struct real_build *builds = ELEMENTS(array, struct real_build);
    struct model model = {0};
    for (guint i = 0; i < array->len; i++) {
        if (!i || builds[i].program != builds[i - 1].program)
            model = builds_fit(array, builds[i].program);
        estimate(&builds[i], &model);
    }
}
