/* Runs many settings on threads. Each total depends on its setting alone, whatever the number of threads. */
#ifndef SIM_BATCH_H
#define SIM_BATCH_H

#include "sim/testbed.h"

/* `jobs` of 0 uses every processor. On failure, the error is that of the first setting that failed. */
bool batch_run(struct testbed *testbed, const struct setting *settings, struct totals *totals, size_t count,
               unsigned jobs, struct error *err);

#endif
