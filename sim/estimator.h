/* The estimates as a policy may ask for them. */
#ifndef SIM_ESTIMATOR_H
#define SIM_ESTIMATOR_H

#include "sim/testbed.h"

/* It speaks of the runner's plan, and needs its references. Only `build` changes the runner. */
struct estimator estimator_of(const struct runner *runner);

#endif
