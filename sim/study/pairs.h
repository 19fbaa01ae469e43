/*
 * Compares two builds' times, from pairs of runs. The interval is the sign test's for the median ratio, which
 * assumes nothing of the noise. It is looked at a few times as the pairs double, and all those looks together
 * are wrong at most one time in twenty.
 */
#ifndef SIM_STUDY_PAIRS_H
#define SIM_STUDY_PAIRS_H

#include "callgraph/support/base.h"

enum { PAIRS_LEAST = 8 }; /* With fewer, no interval is that sure. */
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

/* Whether more pairs could still put the change on either side of the value that a choice turns on, if it is
 * not NAN. */
bool time_change_is_close(struct time_change change, double turning_point);

/* Whether to stop after this pair. A look that the time limit brings forward takes the place of the next. */
bool pairs_suffice(const double *log_ratios, unsigned count, double turning_point, bool out_of_time);

/* What to go by: the median, but no gain unless the whole interval is one. */
double time_change_credited(struct time_change change);

#endif
