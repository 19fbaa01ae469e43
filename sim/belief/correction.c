#include "sim/belief/correction.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_randist.h>

/*
 * The linear kernel treats any larger estimated change as this one. Otherwise a very bad setting would have
 * so much variance that it seemed worth a build.
 */
#define LINEAR_KERNEL_CAP 0.15
/* A variance that keeps the covariance positive definite through rounding. */
#define JITTER 1e-10

struct correction {
    const struct prior *prior;
    const struct simulated_build *builds;
    size_t count;
    double *from_default;  /* each build's distance() from LLVM's default */
    gsl_matrix *factor;    /* the Cholesky factor of the builds' covariance matrix */
    gsl_vector *residuals; /* multiplied by that factor's inverse */
};

/* The prior mean. Only a part of an estimated improvement tends to be real. */
static double expected(const struct prior *prior, double estimate)
{
    return estimate < 0 ? estimate * prior->gains_kept : estimate;
}

/* The variance of the difference between the Brownian parts of two builds that are not the same one. */
static double distance(const struct prior *prior, struct simulated_build a, struct simulated_build b)
{
    double gaps[GAP_COUNT], variance = 0;
    fingerprint_gaps(a.fingerprint, b.fingerprint, gaps);
    for (int gap = 0; gap < GAP_COUNT; gap++)
        variance += prior->gaps[gap] * prior->gaps[gap] * gaps[gap];
    return variance;
}

/*
 * Estimated decreases and increases do not covary. Otherwise one decrease that proved false would make every
 * increase look like a decrease.
 */
static double linear_kernel(const struct prior *prior, double a, double b)
{
    return a * b > 0 ? MIN(fabs(a), LINEAR_KERNEL_CAP) * MIN(fabs(b), LINEAR_KERNEL_CAP) * prior->slope *
                           prior->slope
                     : 0;
}

/* The covariance of a measured build and any other, whose distance from the default is `from_default`. */
static double covariance(const struct correction *correction, size_t index, struct simulated_build other,
                         double from_default)
{
    const struct simulated_build build = correction->builds[index];
    return linear_kernel(correction->prior, build.estimate, other.estimate) +
           ((correction->from_default[index] + from_default - distance(correction->prior, build, other)) / 2);
}

struct correction *correction_new(const struct prior *prior, const struct simulated_build *builds,
                                  const struct observation *observed, size_t count)
{
    struct correction *correction = g_new(struct correction, 1);
    *correction = (struct correction){prior,
                                      builds,
                                      count,
                                      g_new0(double, count),
                                      gsl_matrix_calloc(count, count),
                                      gsl_vector_calloc(count)};
    gsl_matrix_set(correction->factor, 0, 0, JITTER);
    for (size_t i = 1; i < count; i++) {
        double away = correction->from_default[i] = distance(prior, builds[0], builds[i]);
        for (size_t j = 1; j < i; j++)
            gsl_matrix_set(correction->factor, i, j, covariance(correction, j, builds[i], away));
        gsl_matrix_set(correction->factor, i, i,
                       linear_kernel(prior, builds[i].estimate, builds[i].estimate) + away +
                           observed[i].variance + JITTER);
        gsl_vector_set(correction->residuals, i, observed[i].value - expected(prior, builds[i].estimate));
    }
    gsl_linalg_cholesky_decomp1(correction->factor);
    gsl_blas_dtrsv(CblasLower, CblasNoTrans, CblasNonUnit, correction->factor, correction->residuals);
    return correction;
}

void correction_free(struct correction *correction)
{
    g_free(correction->from_default);
    gsl_matrix_free(correction->factor);
    gsl_vector_free(correction->residuals);
    g_free(correction);
}

struct belief correction_apply(const struct correction *correction, struct simulated_build build)
{
    const struct prior *prior = correction->prior;
    double away = distance(prior, correction->builds[0], build), residual = 0, explained = 0;
    gsl_vector *shared = gsl_vector_calloc(correction->count);
    for (size_t i = 1; i < correction->count; i++)
        gsl_vector_set(shared, i, covariance(correction, i, build, away));
    gsl_blas_dtrsv(CblasLower, CblasNoTrans, CblasNonUnit, correction->factor, shared);
    gsl_blas_ddot(shared, correction->residuals, &residual);
    gsl_blas_ddot(shared, shared, &explained);
    gsl_vector_free(shared);
    double variance = linear_kernel(prior, build.estimate, build.estimate) + away - explained;
    return (struct belief){expected(prior, build.estimate) + residual, sqrt(MAX(variance, JITTER))};
}

double belief_chance_under(struct belief belief, double limit)
{
    return isinf(limit) ? 1 : gsl_cdf_gaussian_P(limit - belief.mean, belief.deviation);
}

double belief_expected_improvement(struct belief belief, double limit)
{
    double z = (limit - belief.mean) / belief.deviation;
    return belief.deviation * ((z * gsl_cdf_ugaussian_P(z)) + gsl_ran_ugaussian_pdf(z));
}
