/* Estimates the effect of one change to a build, without a new run. Policies and the tuner both use this. */
#ifndef SIM_ESTIMATOR_H
#define SIM_ESTIMATOR_H

#include "inliner/plan/choices.h"
#include "sim/testbed.h"

/* Uncalibrated bytes, and instructions or time in the units of model_cost(). Either may be negative. */
struct delta {
    double bytes, cost;
};

/* What it costs to make the call at a site once. */
double price_of_call(const struct model *model, enum cost cost, const struct plan *plan, uint32_t site,
                     uint32_t callee);

/* Estimates the effect of inlining the callee's original body, with none of its own calls inlined. */
struct delta price_of_inlining(const struct model *model, enum cost cost, const struct plan *plan,
                               const struct choice *choice);

/*
 * Estimates a function's whole size and cost if it were compiled at this level, with the same copies in it.
 */
struct delta price_at_level(const struct model *model, enum cost cost, const struct pipeline *pipeline,
                            uint32_t function, enum optimize_for level);

/*
 * Returns the callbacks through which a policy gets these estimates for the runner's plan. The testbed's
 * baseline and default must have been run. Only the `build` callback changes the runner.
 */
struct estimator estimator_of(const struct runner *runner);

#endif
