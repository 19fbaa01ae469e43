/* What one change to a build is estimated to add, without a new run. Policies and the tuner both go by this.
 */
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

/* Of inlining the callee as it was written, with none of its own calls. */
struct delta price_of_inlining(const struct model *model, enum cost cost, const struct plan *plan,
                               const struct choice *choice);

/* All of a function of the binary, if it were compiled at this level with the same copies in it. */
struct delta price_at_level(const struct model *model, enum cost cost, const struct pipeline *pipeline,
                            uint32_t function, enum optimize_for level);

/* The same as a policy may ask for them. It speaks of the runner's plan, and needs its references. Only
 * `build` changes the runner. */
struct estimator estimator_of(const struct runner *runner);

#endif
