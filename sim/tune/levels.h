/*
 * Gives each function a level by how busy it is. Compiling for size saves bytes in every function, but costs
 * time only in those that run. So, as in a greedy knapsack, functions are ranked by their overhead at
 * `minsize` for each of their bytes, and two cut-offs divide that ranking among the three levels.
 */
#ifndef SIM_TUNE_LEVELS_H
#define SIM_TUNE_LEVELS_H

#include "sim/testbed.h"

/*
 * The cut-offs, as shares of the overhead of all functions. The functions for speed hold the share `speed`,
 * and those for speed or size hold `size`. A share of 1 includes the functions that never ran, so a `speed`
 * of 1 leaves the build's levels alone.
 */
struct level_shares {
    double speed, size;
};

/* What `optimize-for` must be: the level of the functions past the last cut-off, or PARAM_AUTO. */
double levels_for_the_rest(struct level_shares shares);

/* Whether any function is to have another level than levels_for_the_rest(). */
bool levels_need_a_list(struct level_shares shares);

/*
 * Appends the directives that set the levels. The runner must have run the same setting with `minsize` for
 * all functions.
 */
void levels_list(const struct runner *runner, enum cost cost, struct level_shares shares,
                 DirectiveArray *directives);

#endif
