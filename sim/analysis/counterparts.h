/*
 * Maps each site of the policy's plan to the same call in the expanded run, in its own function, at each
 * step.
 */
#ifndef SIM_ANALYSIS_COUNTERPARTS_H
#define SIM_ANALYSIS_COUNTERPARTS_H

#include "sim/testbed.h"

struct counterparts {
    const struct plan *plan, *built;
    uint32_t *instances[AT_LINK + 1]; /* for each instance of the plan; NONE if a step does not have it */
};

/* The run must have been made with DETAIL_ALL. */
struct counterparts counterparts_find(const struct runner *runner);
void counterparts_clear(struct counterparts *counterparts);
typedef struct counterparts Counterparts;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Counterparts, counterparts_clear)

/* The step's site for a call to `callee` at a site of the plan, or NULL. */
const struct site *counterpart_site(const struct counterparts *counterparts, enum lto_step step,
                                    uint32_t site, uint32_t callee);

#endif
