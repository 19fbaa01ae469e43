/*
 * Measures how the estimate's errors are correlated across programs, which limits how much of them a suite's
 * mean can average out.
 */
#include "bench/fit/builds.h"

#include <stdio.h>

static double error_of_change(const RealBuildArray *builds, guint index, enum quantity quantity)
{
    const struct real_build *all = builds->at, *build = &all[index], *usual = &all[build->usual];
    if (build == usual || build->is_repeat)
        return NAN;
    return log(build->estimate[quantity] / usual->estimate[quantity]) -
           log(build->real[quantity] / usual->real[quantity]);
}

/*
 * The intraclass correlation: builds of two programs are in one class if they have the same kind and setting.
 */
static double correlation(const RealBuildArray *builds, enum quantity quantity)
{
    const struct real_build *all = builds->at;
    double products = 0, squares = 0;
    for (guint i = 0; i < builds->len; i++) {
        for (guint k = 0; k < builds->len; k++) {
            double a = error_of_change(builds, i, quantity), b = error_of_change(builds, k, quantity);
            if (isnan(a * b) || all[i].program == all[k].program || all[i].kind != all[k].kind ||
                all[i].setting != all[k].setting)
                continue;
            products += a * b;
            squares += a * a;
        }
    }
    return CLAMP(products / squares, 0, 1);
}

/* Of the classes, the share whose mean error is within the bar that a suite would show. */
static double coverage(const RealBuildArray *builds, enum quantity quantity)
{
    const struct real_build *all = builds->at;
    double classes = 0, within = 0, shared = correlation(builds, quantity);
    for (guint i = 0; i < builds->len; i++) {
        double sum = 0, programs = 0;
        bool first = !isnan(error_of_change(builds, i, quantity));
        for (guint k = 0; first && k < builds->len; k++) {
            double error = error_of_change(builds, k, quantity);
            if (isnan(error) || all[i].kind != all[k].kind || all[i].setting != all[k].setting)
                continue;
            first = k >= i;
            sum += error;
            programs++;
        }
        if (!first || programs < 2)
            continue;
        const struct error_bars bars = builds_error_bars(builds, all[i].lto);
        classes++;
        within +=
            fabs(sum / programs) <= error_bar_of_mean(quantity == BYTES ? bars.size_change : bars.time_change,
                                                      programs, shared)
                ? 1
                : 0;
    }
    return 100 * within / classes;
}

void means_report(const RealBuildArray *builds)
{
    printf("\nMeans over programs that are within their bar: %.0f%% for .text, and %.0f%% for time.\n",
           coverage(builds, BYTES), coverage(builds, TIME));
    printf("\nFor sim/model.h:\n#define SHARED_SIZE_ERROR %.2f\n#define SHARED_TIME_ERROR %.2f\n",
           correlation(builds, BYTES), correlation(builds, TIME));
}
