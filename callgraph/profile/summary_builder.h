/* Works a profile's summary out from its counts. */
#ifndef CALLGRAPH_PROFILE_SUMMARY_BUILDER_H
#define CALLGRAPH_PROFILE_SUMMARY_BUILDER_H

#include "callgraph/profile/profile.h"

/* `contextless` first merges all top-level profiles or contexts of each function. */
struct summary summary_compute(const struct profile *profile, bool contextless);

#endif
