/* Which of the measured builds to hand back, and which would be the best under other limits. */
#ifndef SIM_TUNE_CHOICE_H
#define SIM_TUNE_CHOICE_H

#include "sim/tune/tune.h"

/*
 * The best of the default and the builds, pending ones included, that keeps to the limits. NONE if none does.
 */
uint32_t tuner_incumbent(const struct tuner *tuner);

/*
 * The winner: the simplest build that is as good as the best; or with no builds, the best by estimate. NONE
 * if not even the default keeps to the limits.
 */
uint32_t tuner_choose(struct tuner *tuner);

/* Whether a build that was just measured has won so far, or would if a second timing bore it out. */
bool tuner_may_choose(struct tuner *tuner, uint32_t candidate);

/* The smallest measured build whose cost is at most this much over the default's, as 0.01 for 1%. Or NONE. */
uint32_t tuner_smallest_within(const struct tuner *tuner, double tolerance);

/*
 * The cost under which a build of this size could be chosen, and over which it could not; NAN if its size
 * rules it out.
 */
double tuner_turning_point(const struct tuner *tuner, double size);

#endif
