/* What the files of the tuner share. */
#ifndef SIM_TUNE_PARTS_H
#define SIM_TUNE_PARTS_H

#include "sim/tune/choice.h"

/* Ratios this close are equal but for rounding. */
#define ROUNDING 1e-12

/* The logarithm of a candidate's estimated ratio to LLVM's default, with the penalties so far. */
double tuner_estimate(const struct tuner *tuner, uint32_t index, int by);

/*
 * Appends the indices of the builds in one state that the search learns from. That leaves out LLVM's default,
 * whose residual is 0, and the build without a profile, which is estimated by terms of its own.
 */
void tuner_list_builds(const struct tuner *tuner, enum candidate_state state, Uint32Array *indices);

/* Brings the beliefs and the acquisitions up to date. */
void tuner_update_beliefs(struct tuner *tuner);

/* Fills in what the runner's last run says of a candidate. */
void candidate_take_run(struct candidate_build *candidate, const struct tuner *tuner,
                        const struct runner *runner);

#endif
