/* What a run did with the call that enters each context of the profile. */
#ifndef SIM_FATES_H
#define SIM_FATES_H

#include "sim/testbed.h"

enum fate {
    FATE_NONE, /* There was nothing to decide: an outermost frame, or a call that the program lacks. */
    FATE_POLICY,
    FATE_CLEANUP,
    FATE_CALLED,
    FATE_COUNT
};

struct context_fate {
    double own_samples, samples; /* the second with all the contexts under it */
    double calls;
    uint32_t site; /* NONE if the plan has none for it */
    uint32_t depth;
    enum fate fate;
    enum reason reason; /* REASON_COUNT if none was recorded */
};

/* One for each context of the plan's profile. The runner must record. To be freed. */
struct context_fate *fates_of(const struct runner *runner);

const char *fate_name(enum fate fate);

#endif
