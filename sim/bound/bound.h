/*
 * An upper bound on the calls that any policy can remove, for each size of the program. Both are measured
 * before the CGSCC inliner, as totals.calls_removed and totals.ir_growth are. docs/bound.md says what it
 * covers.
 */
#ifndef SIM_BOUND_BOUND_H
#define SIM_BOUND_BOUND_H

#include "sim/testbed.h"

struct bound_point {
    double ir_growth; /* 0.1 is 10% more IR */
    double calls;     /* in samples */
};
DEFINE_ARRAY(BoundPointArray, struct bound_point);

/*
 * The bound as a concave, rising, piecewise linear curve of at least one point. No plan is smaller than the
 * first point, and the curve is flat after the last. `blank` is a plan in which nothing is inlined. Free the
 * result with array_unref().
 */
BoundPointArray *bound_curve(const struct plan *blank);

/* The bound for the graph of a runner that has started a run. */
BoundPointArray *bound_curve_of(const struct runner *runner);

double bound_at(const BoundPointArray *curve, double ir_growth);

/* The calls removed, over the bound at that growth; 1 if no call can be removed. */
double bound_share(const BoundPointArray *curve, double ir_growth, double calls_removed);

#endif
