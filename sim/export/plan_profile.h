/* A plan as a nested profile, in which each inlined call has a marked node and no other call has one. */
#ifndef SIM_EXPORT_PLAN_PROFILE_H
#define SIM_EXPORT_PLAN_PROFILE_H

#include "inliner/plan/plan.h"

/* With `steer`, the profile also makes LLVM visit functions in the order of plan_visit_order(). */
struct profile *plan_profile(const struct plan *plan, bool steer);

/*
 * Whether LLVM looks for a call in a nested profile. It does not for one without a probe, as in a landing
 * pad.
 */
bool plan_can_mark(const struct plan *plan, uint32_t site);

/*
 * Returns the changed functions in the order in which LLVM should visit them. LLVM copies a callee with all
 * that it has inlined into it so far, so each function should come before those that are inlined into it.
 * Cycles can make that impossible, so the order breaks the rule as little as it can.
 */
Uint32Array *plan_visit_order(const struct plan *plan);

#endif
