/*
 * Learns which functions cost more than the model says. The model gives all code the same price for a level,
 * and all calls much the same price. But a few functions lose far more: a loop is no longer turned into
 * memset, or a constructor no longer folds away.
 *
 * So where a real build costs more than its estimate, a part of that residual is shared among the functions
 * that ran more instructions than expected. It becomes a penalty on their source code at that level, wherever
 * it is inlined later, or on the calls to them.
 */
#ifndef SIM_BELIEF_PENALTIES_H
#define SIM_BELIEF_PENALTIES_H

#include "sim/belief/fingerprint.h"

struct penalties {
    /* The extra cost of each instruction of work, by the bin of its source function. `minsize` pays both. */
    float for_size[FINGERPRINT_BINS], for_minsize[FINGERPRINT_BINS];
    /*
     * The extra cost of a call, by the bin of its callee, as a multiple of the model's instructions for a
     * call.
     */
    float for_calls[FINGERPRINT_BINS];
    /*
     * For each source function, its real instructions over the model's in LLVM's default build; NULL until
     * that is measured.
     */
    double *scales;
    double *entries; /* the calls to each function in that build */
};

/* Takes the run of LLVM's default, and the instructions that each function really ran in that build. */
void penalties_learn_default(struct penalties *penalties, const struct runner *runner, const double *counts);

/*
 * What a measured build costs beyond its estimate and its penalties so far, as a share of the default's cost.
 */
struct residual {
    const struct fingerprint *fingerprint;
    double share;
};
DEFINE_ARRAY(ResidualArray, struct residual);

/*
 * Learns from another build, whose functions really ran `counts` instructions. The first residual is this
 * build's, and the rest are the earlier builds'. `all` is the default's instructions, with those of its
 * libraries.
 */
void penalties_learn(struct penalties *penalties, const struct runner *runner, const double *counts,
                     double all, const struct residual *residuals, size_t count);

void penalties_clear(struct penalties *penalties);

/* What the penalties add to a build, as a share of the default's cost. */
double penalties_share(const struct penalties *penalties, const struct fingerprint *fingerprint);

/* What the penalties add to one call, in the units of model_cost(). */
double penalty_of_call(const struct penalties *penalties, const struct runner *runner, uint32_t callee);
/* What they would add to one function of a run if it had this level, in the units of model_cost(). */
double penalty_at_level(const struct penalties *penalties, const struct runner *runner, uint32_t function,
                        enum optimize_for level);
/* What they add to a whole run, in the units of model_cost(). */
double penalties_cost(const struct penalties *penalties, const struct runner *runner);

#endif
