/*
 * Compares two builds' times, from pairs of runs. The confidence interval is the sign test's for the median
 * ratio, which assumes nothing about the noise.
 *
 * The test is sequential: it is repeated each time the pairs double, and each repeat is called a look. A
 * Bonferroni correction keeps the chance of an error in any look to one in twenty.
 */
#ifndef SIM_STUDY_PAIRS_H
#define SIM_STUDY_PAIRS_H

#include "callgraph/support/base.h"

/* With fewer, no interval reaches that confidence. */
enum { PAIRS_LEAST = 8 };
enum { PAIRS_FIRST = 24, PAIRS_LOOKS = 4, PAIRS_MOST = PAIRS_FIRST << (PAIRS_LOOKS - 1) };

/* Logarithms of the candidate's time over the default's. */
struct time_change {
    unsigned pairs;
    double median, low, high;
};

/* `count` is at least PAIRS_LEAST. */
struct time_change pairs_compare(const double *log_ratios, unsigned count);

/* The standard error of the median, from the width of its interval. */
double time_change_deviation(struct time_change change);

/*
 * Whether the interval is still wide, and holds `turning_point`, the value at which a choice would change.
 * False if that is NAN.
 */
bool time_change_is_close(struct time_change change, double turning_point);

/* Whether to stop after this pair. A look that the time limit brings forward takes the place of the next. */
bool pairs_suffice(const double *log_ratios, unsigned count, double turning_point, bool out_of_time);

/*
 * The change that a build is credited with: the median, except that a gain counts as 0 unless the whole
 * interval is a gain.
 */
double time_change_credited(struct time_change change);

#endif
