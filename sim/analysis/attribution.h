/*
 * Where a run's bytes and calls went: by the function that holds the code, and by the one it was written in.
 */
#ifndef SIM_ANALYSIS_ATTRIBUTION_H
#define SIM_ANALYSIS_ATTRIBUTION_H

#include "sim/testbed.h"

/* For each instance of the pipeline's plan: its part of its function's bytes in the binary. To be freed. */
double *bytes_by_instance(const struct runner *runner);

struct callee_share {
    double text_bytes; /* of its out-of-line body and all its copies */
    double calls;      /* that still go to it, in samples */
};

/* One for each function, then one for indirect calls. The bytes add up to text_bytes. To be freed. */
struct callee_share *callee_shares(const struct runner *runner);

struct function_growth {
    uint32_t function;
    double bytes_before, bytes; /* estimated; 0 where it is not in the binary */
    double inlined;             /* bodies that the policy put into it */
};
DEFINE_ARRAY(FunctionGrowthArray, struct function_growth);

/* Each function that is in either binary, greatest growth first. The growths add up to the run's bloat. */
FunctionGrowthArray *growth_by_function(const struct runner *runner);

struct callee_growth {
    uint32_t function;
    double copies, ir_growth; /* in the functions that the policy leaves alive */
    double calls_removed;
};
DEFINE_ARRAY(CalleeGrowthArray, struct callee_growth);

/* Each callee that the policy inlined, greatest growth first. */
CalleeGrowthArray *growth_by_callee(const struct plan *plan);

#endif
