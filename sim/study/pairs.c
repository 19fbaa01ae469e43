#include "sim/study/pairs.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>

/* The chance of an error in one look, on one side. */
#define TAIL (0.05 / (double)PAIRS_LOOKS / 2)
/* No choice is worth more runs once the interval is this narrow. */
#define NARROW 0.01

struct time_change pairs_compare(const double *log_ratios, unsigned count)
{
    g_autofree double *sorted = g_memdup2(log_ratios, count * sizeof *log_ratios);
    gsl_sort(sorted, 1, count);
    unsigned dropped = 0;
    while (gsl_cdf_binomial_P(dropped + 1, 0.5, count) <= TAIL)
        dropped++;
    return (struct time_change){count, gsl_stats_median_from_sorted_data(sorted, 1, count), sorted[dropped],
                                sorted[count - 1 - dropped]};
}

double time_change_deviation(struct time_change change)
{
    return (change.high - change.low) / (2 * gsl_cdf_ugaussian_Qinv(TAIL));
}

bool time_change_is_close(struct time_change change, double turning_point)
{
    return change.low <= turning_point && turning_point <= change.high && change.high - change.low > NARROW;
}

bool pairs_suffice(const double *log_ratios, unsigned count, double turning_point, bool out_of_time)
{
    if (count >= PAIRS_MOST || (out_of_time && count >= PAIRS_LEAST))
        return true;
    unsigned look = PAIRS_FIRST;
    while (look < count)
        look *= 2;
    return look == count && !time_change_is_close(pairs_compare(log_ratios, count), turning_point);
}

double time_change_credited(struct time_change change)
{
    return change.high < 0 ? change.median : MAX(change.median, 0);
}
