/* A run's bytes by the function that the code was written in, and its calls by the function called. */
#ifndef SIM_CALLEES_H
#define SIM_CALLEES_H

#include "sim/testbed.h"

struct callee_share {
    double text_bytes; /* of its out-of-line body and all its copies */
    double calls;      /* that still go to it, in samples */
};

/*
 * One for each function, then one for indirect calls. Each function's estimated bytes are split among the
 * bodies in it by their sizes, so they add up to text_bytes. The runner must have recorded. To be freed.
 */
struct callee_share *callee_shares(const struct runner *runner);

#endif
