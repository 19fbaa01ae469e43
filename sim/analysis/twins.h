/* Where a site of the policy's plan is in the pipeline's trees: in its own function, at each step. */
#ifndef SIM_ANALYSIS_TWINS_H
#define SIM_ANALYSIS_TWINS_H

#include "sim/testbed.h"

struct twins {
    const struct runner *runner;
    uint32_t
        *instances[AT_LINK + 1]; /* for each instance of the policy's plan; NONE if a step does not have it */
};

/* The runner must have recorded. */
struct twins twins_find(const struct runner *runner);
void twins_clear(struct twins *twins);
typedef struct twins Twins;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Twins, twins_clear)

/* The pipeline's site for a call to `callee` there, or NULL. */
const struct site *twin_site(const struct twins *twins, enum lto_step step, uint32_t site, uint32_t callee);

/* plan_site_in(), for a callee of another plan: under ThinLTO, the two may name different modules' entries.
 */
uint32_t site_for_symbol(const struct plan *plan, uint32_t instance, uint32_t call, uint32_t callee);

#endif
