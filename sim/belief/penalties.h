/*
 * Finds the functions that paid. The model gives all code the same price for a level, and all calls much the
 * same price, but a few lose far more: a loop is no longer turned into memset, or a constructor no longer
 * folds away. So where a real build costs more than its estimate, a part of that residual is shared among the
 * functions that ran more instructions than they should have. It becomes a penalty on their source at that
 * level, wherever it is inlined later, or on the calls to them.
 */
#ifndef SIM_BELIEF_PENALTIES_H
#define SIM_BELIEF_PENALTIES_H

#include "sim/belief/fingerprint.h"

struct penalties {
    /* Cost for each instruction of work, by the bin of its source. `minsize` pays both. */
    float for_size[FINGERPRINT_BINS], for_minsize[FINGERPRINT_BINS];
    float for_calls[FINGERPRINT_BINS]; /* by the bin of the callee: what a call costs more, over the model's
                                          instructions for one */
    /* Real instructions for one of the model's, by source, as LLVM's default ran them; NULL until then. */
    double *scales;
    double *entries; /* to each function, in that build */
};

/* Each takes the run of a build, and the instructions that each function really ran. */
void penalties_learn_default(struct penalties *penalties, const struct runner *runner, const double *counts);

/* What a measured build costs beyond its estimate and its penalties so far, as a share of the default's cost.
 */
struct residual {
    const struct fingerprint *fingerprint;
    double share;
};
DEFINE_ARRAY(ResidualArray, struct residual);

/* The first residual is this build's, and the rest the earlier ones'. `all` is the default's instructions,
 * with its libraries'. */
void penalties_learn(struct penalties *penalties, const struct runner *runner, const double *counts,
                     double all, const struct residual *residuals, size_t count);

void penalties_clear(struct penalties *penalties);

/* What they add to a build, as a share of the default's cost. */
double penalties_share(const struct penalties *penalties, const struct fingerprint *fingerprint);

/* And in the units of model_cost(): to one call, to one function of a run if it had this level, and to the
 * whole run. */
double penalty_of_call(const struct penalties *penalties, const struct runner *runner, uint32_t callee);
double penalty_at_level(const struct penalties *penalties, const struct runner *runner, uint32_t function,
                        enum optimize_for level);
double penalties_cost(const struct penalties *penalties, const struct runner *runner);

#endif
