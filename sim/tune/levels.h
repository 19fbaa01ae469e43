/*
 * Gives each function a level by how busy it is. Compiling for size saves bytes in every function, and costs
 * time only in those that run. So, as in a knapsack, functions are ranked by the cost that `minsize` puts at
 * stake for each of their bytes, and two cut-offs divide that ranking among the three levels.
 */
#ifndef SIM_TUNE_LEVELS_H
#define SIM_TUNE_LEVELS_H

#include "sim/testbed.h"

/*
 * The share of all that is at stake which the functions for speed hold, and which those for speed or size do.
 * A share of 1 takes in the functions that never ran, so `speed` of 1 leaves the build's levels alone.
 */
struct level_shares {
    double speed, size;
};

/* What `optimize-for` must be: the level of the functions past the last cut-off, or PARAM_AUTO. */
double levels_for_the_rest(struct level_shares shares);

/* Whether any function is to differ from that. */
bool levels_need_a_list(struct level_shares shares);

/* Appends the directives for those. The runner has run the same setting with `minsize` for all. */
void levels_list(const struct runner *runner, enum cost cost, struct level_shares shares,
                 DirectiveArray *directives);

#endif
