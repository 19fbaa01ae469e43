/*
 * Both estimates are linear in their constants. Each build gives two equations, in relative terms: that its
 * estimate is right, and that its change from the default build is. Users act on the change, so it weighs
 * more.
 */
#include "bench/fit/builds.h"

#include <gsl/gsl_multifit.h>

enum { WORK = OVERHEAD_PARTS, WORK_WITHOUT_PROFILE, SPEED_TERMS };

static const double change_weights[QUANTITIES] = {[BYTES] = 2, [INSTRUCTIONS] = 10};

static double share(const struct build *build, enum quantity quantity, size_t term)
{
    const struct terms *terms = &build->terms;
    double value = terms->work;
    if (quantity == BYTES)
        value = terms->size[term];
    else if (term < OVERHEAD_PARTS)
        value = terms->overhead[term];
    else if (term == WORK_WITHOUT_PROFILE && terms->profiled)
        value = 0;
    return value / build->real[quantity];
}

static void solve(const GArray *array, const char *left_out, enum quantity quantity, double *constants,
                  size_t count)
{
    const struct build *builds = ELEMENTS(array, struct build);
    size_t rows = 2 * (size_t)array->len;
    gsl_matrix *terms = gsl_matrix_calloc(rows, count), *covariance = gsl_matrix_alloc(count, count);
    gsl_vector *wanted = gsl_vector_calloc(rows);
    for (size_t i = 0; i < array->len; i++) {
        for (size_t t = 0; t < count && builds[i].program != left_out; t++) {
            double own = share(&builds[i], quantity, t), usual = share(&builds[builds[i].usual], quantity, t);
            gsl_matrix_set(terms, 2 * i, t, own);
            gsl_vector_set(wanted, 2 * i, 1);
            gsl_matrix_set(terms, (2 * i) + 1, t, change_weights[quantity] * (own - usual));
        }
    }
    gsl_multifit_linear_workspace *workspace = gsl_multifit_linear_alloc(rows, count);
    gsl_vector_view result = gsl_vector_view_array(constants, count);
    gsl_multifit_linear(terms, wanted, &result.vector, covariance, &(double){0}, workspace);
    gsl_multifit_linear_free(workspace);
    gsl_vector_free(wanted);
    gsl_matrix_free(covariance);
    gsl_matrix_free(terms);
}

struct model builds_fit(const GArray *builds, const char *left_out)
{
    struct model model = default_model;
    double speed[SPEED_TERMS] = {0};
    solve(builds, left_out, BYTES, model.size, SIZE_TERMS);
    solve(builds, left_out, INSTRUCTIONS, speed, SPEED_TERMS);
    /* The sampling rate drops out: only ratios to the work matter. */
    for (int i = 0; i < OVERHEAD_PARTS; i++)
        model.overhead[i] = speed[i] / speed[WORK];
    model.without_profile = speed[WORK_WITHOUT_PROFILE] / speed[WORK];
    return model;
}
