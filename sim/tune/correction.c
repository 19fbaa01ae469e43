#include "sim/tune/correction.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_randist.h>
#include <math.h>

/* No estimated change is more in doubt than this one, or a ruinous setting might seem worth a try. */
#define MOST_DOUBTED 0.15

/* Each time that Cholesky's method fails, the variance of the noise is multiplied by the step. */
enum { NOISE_STEP = 10, NOISE_TRIES = 8 };

struct correction {
    struct error_model model;
    double *estimated;
    double *from_first; /* each build's distance */
    gsl_matrix *factor; /* Cholesky's, of the builds' covariance */
    gsl_vector *errors; /* divided by that factor */
    bool usable;        /* False if there is no such factor. The builds then correct nothing. */
};

static double expected(struct error_model model, double estimate)
{
    return estimate < 0 ? estimate * model.gains_kept : estimate;
}

/* Falls and rises are kept apart, lest a false gain make every loss look like a gain. */
static double shared_slope(struct error_model model, double a, double b)
{
    double slope = a < 0 ? model.gain_slope : model.loss_slope;
    return a * b > 0 ? MIN(fabs(a), MOST_DOUBTED) * MIN(fabs(b), MOST_DOUBTED) * slope * slope : 0;
}

static double covariance(const struct correction *correction, double estimate, const double *distances,
                         size_t build)
{
    return shared_slope(correction->model, estimate, correction->estimated[build]) +
           ((distances[0] + correction->from_first[build] - distances[build]) / 2);
}

/* False if the builds' covariance is not positive definite, even with this much added to each variance. */
static bool factorise(struct correction *correction, const double *distances, double noise_variance)
{
    size_t count = correction->errors->size;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            gsl_matrix_set(correction->factor, i, j,
                           covariance(correction, correction->estimated[i], &distances[i * count], j) +
                               (i == j ? noise_variance : 0));
    if (gsl_linalg_cholesky_decomp1(correction->factor) != GSL_SUCCESS)
        return false;
    /* GSL lets a NaN through, and one anywhere reaches the last element. */
    return isfinite(gsl_matrix_get(correction->factor, count - 1, count - 1));
}

/* Builds whose distances contradict each other are taken as noisier, until they no longer do. */
static bool factorise_with_noise(struct correction *correction, const double *distances)
{
    double variance = correction->model.noise * correction->model.noise;
    gsl_error_handler_t *handler = gsl_set_error_handler_off(); /* The default one aborts. */
    bool ok = false;
    for (int tries = 0; !ok && tries < NOISE_TRIES; tries++)
        ok = factorise(correction, distances, variance * pow(NOISE_STEP, tries));
    gsl_set_error_handler(handler);
    return ok;
}

struct correction *correction_new(struct error_model model, const double *estimated, const double *measured,
                                  const double *distances, size_t count)
{
    struct correction *correction = g_new(struct correction, 1);
    *correction = (struct correction){.model = model,
                                      .estimated = g_memdup2(estimated, count * sizeof *estimated),
                                      .from_first = g_memdup2(distances, count * sizeof *distances),
                                      .factor = gsl_matrix_alloc(count, count),
                                      .errors = gsl_vector_alloc(count)};
    for (size_t i = 0; i < count; i++)
        gsl_vector_set(correction->errors, i, measured[i] - expected(model, estimated[i]));
    correction->usable = factorise_with_noise(correction, distances);
    if (correction->usable)
        gsl_blas_dtrsv(CblasLower, CblasNoTrans, CblasNonUnit, correction->factor, correction->errors);
    return correction;
}

void correction_free(struct correction *correction)
{
    g_free(correction->estimated);
    g_free(correction->from_first);
    gsl_matrix_free(correction->factor);
    gsl_vector_free(correction->errors);
    g_free(correction);
}

/* Gives the error that the builds lead one to expect, and the part of its variance that they explain. */
static double learnt_error(const struct correction *correction, double estimate, const double *distances,
                           double *explained)
{
    gsl_vector *shared = gsl_vector_alloc(correction->errors->size);
    for (size_t i = 0; i < shared->size; i++)
        gsl_vector_set(shared, i, covariance(correction, estimate, distances, i));
    gsl_blas_dtrsv(CblasLower, CblasNoTrans, CblasNonUnit, correction->factor, shared);
    double error = 0;
    gsl_blas_ddot(shared, correction->errors, &error);
    gsl_blas_ddot(shared, shared, explained);
    gsl_vector_free(shared);
    return error;
}

struct belief correction_apply(const struct correction *correction, double estimate, const double *distances)
{
    struct error_model model = correction->model;
    double explained = 0;
    double error = correction->usable ? learnt_error(correction, estimate, distances, &explained) : 0;
    double variance = shared_slope(model, estimate, estimate) + distances[0] - explained;
    return (struct belief){.mean = expected(model, estimate) + error,
                           .deviation = sqrt(MAX(variance, 0) + (model.noise * model.noise))};
}

double belief_chance_under(struct belief belief, double limit)
{
    return isinf(limit) ? 1 : gsl_cdf_gaussian_P(limit - belief.mean, belief.deviation);
}

double belief_gain_under(struct belief belief, double limit)
{
    double z = (limit - belief.mean) / belief.deviation;
    return belief.deviation * ((z * gsl_cdf_ugaussian_P(z)) + gsl_ran_ugaussian_pdf(z));
}
