/* The exact optimum of a small program, by trying every plan. */
#ifndef SIM_BOUND_OPTIMUM_H
#define SIM_BOUND_OPTIMUM_H

#include "sim/bound/bound.h"

enum { OPTIMUM_PLAN_LIMIT = 1 << 21 };

/*
 * The Pareto frontier of growth against calls removed, over all plans of legal inlinings that are up to
 * `max_depth` deep. The runner must be fresh from runner_start(), and is left so. NULL if there are more than
 * OPTIMUM_PLAN_LIMIT plans.
 */
BoundPointArray *optimum_frontier(struct runner *runner, uint32_t max_depth, struct error *err);

/* NaN if no plan is that small. */
double optimum_at(const BoundPointArray *frontier, double ir_growth);

#endif
