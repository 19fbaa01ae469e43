/*
 * A linear regression of measured figures on their estimates, in logarithms. The intercept is the model's
 * scale, and the slope is its gain. A few noisy builds cannot fix a slope, so it is shrunk towards 1, as in
 * ridge regression.
 */
#include "sim/calibration/calibration.h"

#include <gsl/gsl_statistics_double.h>

/* The slope of 1 weighs as much as one build that differs from the rest by this much. */
#define SIZE_PRIOR 0.12
#define SPEED_PRIOR 0.03

struct line {
    double intercept, slope;
};

static struct line fit_line(const double *x, const double *y, size_t count, double prior)
{
    if (!count)
        return (struct line){.slope = 1};
    double mean_x = gsl_stats_mean(x, 1, count), mean_y = gsl_stats_mean(y, 1, count);
    double together = count > 1 ? gsl_stats_covariance(x, 1, y, 1, count) * (double)(count - 1) : 0;
    double slope = (together + (prior * prior)) / (gsl_stats_tss(x, 1, count) + (prior * prior));
    slope = CLAMP(slope, LEAST_GAIN, MOST_GAIN);
    return (struct line){.intercept = mean_y - (slope * mean_x), .slope = slope};
}

void calibration_fit(struct testbed *testbed, const struct measured_build *builds, size_t count)
{
    struct model *model = &testbed->model;
    g_autofree double *x = g_new0(double, count + 1), *y = g_new0(double, count + 1);
    double usual = MAX(model_bytes(model, &testbed->usual), 1);
    for (size_t i = 0; i < count; i++) {
        x[i] = log(MAX(model_bytes(model, &builds[i].terms), 1) / usual);
        y[i] = log(MAX(builds[i].bytes - model->foreign_bytes, 1) / usual);
    }
    struct line size = fit_line(x, y, count, SIZE_PRIOR);
    model->size_scale = exp(size.intercept);
    model->size_gain = size.slope;

    /* A measured cost may be of either kind, so both estimates are made to follow it. */
    for (enum cost cost = 0; cost < COSTS; cost++) {
        size_t timed = 0;
        for (size_t i = 0; i < count; i++) {
            if (builds[i].cost <= 0)
                continue;
            x[timed] = log(MAX(model_cost(model, cost, &builds[i].terms), 1));
            y[timed++] = log(builds[i].cost);
        }
        model->cost_gains[cost] = fit_line(x, y, timed, SPEED_PRIOR).slope;
    }
}

static double error_after(struct testbed *testbed, const struct measured_build *builds, size_t count,
                          const struct measured_build *build)
{
    struct model model = testbed->model;
    calibration_fit(testbed, builds, count);
    double bytes = model_calibrated_bytes(&testbed->model, &build->terms, &testbed->usual);
    testbed->model = model;
    return (bytes / build->bytes) - 1;
}

struct calibration_errors calibration_errors(struct testbed *testbed, const struct measured_build *builds,
                                             size_t count, size_t index)
{
    g_autofree struct measured_build *others = g_memdup2(builds, count * sizeof *builds);
    others[index] = others[count - 1];
    return (struct calibration_errors){
        .before = error_after(testbed, NULL, 0, &builds[index]),
        .after = error_after(testbed, builds, count, &builds[index]),
        .left_out = count > 1 ? error_after(testbed, others, count - 1, &builds[index]) : NAN};
}
