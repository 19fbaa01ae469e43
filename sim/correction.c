#include "sim/correction.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_randist.h>
#include <math.h>

struct correction {
    struct error_model model;
    double *estimated;
    gsl_matrix *factor; /* Cholesky's, of the builds' covariance */
    gsl_vector *errors; /* divided by that factor */
};

/* The fading is Matern's, of order 3/2. */
static double covariance(struct error_model model, double estimate_a, double estimate_b, double distance)
{
    double scaled = sqrt(3) * distance;
    return (model.slope * model.slope * estimate_a * estimate_b) +
           (model.local * model.local * (1 + scaled) * exp(-scaled));
}

struct correction *correction_new(struct error_model model, const double *estimated, const double *measured,
                                  const double *distances, size_t count)
{
    struct correction *correction = g_new(struct correction, 1);
    *correction = (struct correction){model, g_memdup2(estimated, count * sizeof *estimated),
                                      gsl_matrix_alloc(count, count), gsl_vector_alloc(count)};
    for (size_t i = 0; i < count; i++) {
        gsl_vector_set(correction->errors, i, measured[i] - estimated[i]);
        for (size_t j = 0; j < count; j++)
            gsl_matrix_set(correction->factor, i, j,
                           covariance(model, estimated[i], estimated[j], distances[(i * count) + j]) +
                               (i == j ? model.noise * model.noise : 0));
    }
    gsl_linalg_cholesky_decomp1(correction->factor);
    gsl_blas_dtrsv(CblasLower, CblasNoTrans, CblasNonUnit, correction->factor, correction->errors);
    return correction;
}

void correction_free(struct correction *correction)
{
    g_free(correction->estimated);
    gsl_matrix_free(correction->factor);
    gsl_vector_free(correction->errors);
    g_free(correction);
}

struct belief correction_apply(const struct correction *correction, double estimate, const double *distances)
{
    struct error_model model = correction->model;
    gsl_vector *shared = gsl_vector_alloc(correction->errors->size);
    for (size_t i = 0; i < shared->size; i++)
        gsl_vector_set(shared, i, covariance(model, estimate, correction->estimated[i], distances[i]));
    gsl_blas_dtrsv(CblasLower, CblasNoTrans, CblasNonUnit, correction->factor, shared);
    double error = 0, explained = 0;
    gsl_blas_ddot(shared, correction->errors, &error);
    gsl_blas_ddot(shared, shared, &explained);
    gsl_vector_free(shared);
    double variance = covariance(model, estimate, estimate, 0) - explained;
    return (struct belief){estimate + error, sqrt(MAX(variance, 0) + (model.noise * model.noise))};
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
