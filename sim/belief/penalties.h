/*
 * Finds the functions that paid for a level. The model gives all code the same price for `size` or `minsize`,
 * but a few functions lose far more, as when a loop is no longer turned into a call to memset. So where a
 * real build costs more than its estimate, that residual is shared among the functions that ran more
 * instructions than they should have. It becomes a penalty on their source at that level, wherever it is
 * inlined later.
 */
#ifndef SIM_BELIEF_PENALTIES_H
#define SIM_BELIEF_PENALTIES_H

#include "sim/belief/fingerprint.h"

struct penalties {
    /* Cost for each instruction of work, by the bin of its source. `minsize` pays both. */
    float for_size[FINGERPRINT_BINS], for_minsize[FINGERPRINT_BINS];
    /* Real instructions for one of the model's, by source, as LLVM's default ran them; NULL until then. */
    double *scales;
};

/* Each takes the run of a build, and the instructions that each function really ran. */
void penalties_learn_default(struct penalties *penalties, const struct runner *runner, const double *counts);

/* `residual` is a share of the default's cost, and `all` the default's instructions, those in libraries too.
 */
void penalties_learn(struct penalties *penalties, const struct runner *runner, const double *counts,
                     double all, double residual);

void penalties_clear(struct penalties *penalties);

/* What they add to a build, as a share of the default's cost. */
double penalties_share(const struct penalties *penalties, const struct fingerprint *fingerprint);

/* And in the units of model_cost(): to one function of a run if it had this level, and to the whole run. */
double penalty_at_level(const struct penalties *penalties, const struct runner *runner, uint32_t function,
                        enum optimize_for level);
double penalties_cost(const struct penalties *penalties, const struct runner *runner);

#endif
