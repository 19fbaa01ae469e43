/* Where a run's bytes went, against the build without a profile. */
#ifndef SIM_GROWTH_H
#define SIM_GROWTH_H

#include "sim/testbed.h"

struct function_growth {
    uint32_t function;
    double bytes_before, bytes; /* estimated; 0 where it is not in the binary */
    double inlined;             /* bodies that the policy put into it */
};

/* Each function that is in either binary, greatest growth first. The growths add up to the run's bloat. */
GArray *growth_by_function(const struct runner *runner);

struct callee_growth {
    uint32_t function;
    double copies, ir_growth; /* in the functions that the policy leaves alive */
    double calls_removed;
};

/* Each callee that the policy inlined, greatest growth first. */
GArray *growth_by_callee(const struct plan *plan);

#endif
