#include "sim/tune/correction.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_randist.h>
#include <math.h>

/* A larger estimated change is no more in doubt than this one, or a ruinous setting might seem worth a try.
 */
#define MOST_DOUBTED 0.15

struct correction {
    struct error_model model;
    double *estimated;
    double *from_first; /* each build's distance */
    gsl_matrix *factor; /* Cholesky's, of the builds' covariance */
    gsl_vector *errors; /* divided by that factor */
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

struct correction *correction_new(struct error_model model, const double *estimated, const double *measured,
                                  const double *distances, size_t count)
{
    struct correction *correction = g_new(struct correction, 1);
    *correction = (struct correction){model, g_memdup2(estimated, count * sizeof *estimated),
                                      g_memdup2(distances, count * sizeof *distances),
                                      gsl_matrix_alloc(count, count), gsl_vector_alloc(count)};
    for (size_t i = 0; i < count; i++) {
        gsl_vector_set(correction->errors, i, measured[i] - expected(model, estimated[i]));
        for (size_t j = 0; j < count; j++)
            gsl_matrix_set(correction->factor, i, j,
                           covariance(correction, estimated[i], &distances[i * count], j) +
                               (i == j ? model.noise * model.noise : 0));
    }
    gsl_linalg_cholesky_decomp1(correction->factor);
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

struct belief correction_apply(const struct correction *correction, double estimate, const double *distances)
{
    struct error_model model = correction->model;
    gsl_vector *shared = gsl_vector_alloc(correction->errors->size);
    for (size_t i = 0; i < shared->size; i++)
        gsl_vector_set(shared, i, covariance(correction, estimate, distances, i));
    gsl_blas_dtrsv(CblasLower, CblasNoTrans, CblasNonUnit, correction->factor, shared);
    double error = 0, explained = 0;
    gsl_blas_ddot(shared, correction->errors, &error);
    gsl_blas_ddot(shared, shared, &explained);
    gsl_vector_free(shared);
    double variance = shared_slope(model, estimate, estimate) + distances[0] - explained;
    return (struct belief){expected(model, estimate) + error,
                           sqrt(MAX(variance, 0) + (model.noise * model.noise))};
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
