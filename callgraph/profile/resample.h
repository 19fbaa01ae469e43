/* Another profile that the same recording might have given. */
#ifndef CALLGRAPH_PROFILE_RESAMPLE_H
#define CALLGRAPH_PROFILE_RESAMPLE_H

#include "callgraph/profile/profile.h"

/*
 * Draws each count from a Poisson distribution around it, in clumps of `clump` samples. The result depends on
 * the seed alone, and `profile` must outlive it. NULL on failure.
 */
struct profile *profile_resample(const struct profile *profile, uint32_t seed, double clump,
                                 struct error *err);

#endif
