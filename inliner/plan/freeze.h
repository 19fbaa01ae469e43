/* Between a plan's trees, which a policy changes call by call, and the immutable ones of tree/tree.h. */
#ifndef INLINER_PLAN_FREEZE_H
#define INLINER_PLAN_FREEZE_H

#include "inliner/plan/plan.h"

/*
 * An instance with all that is under it, and with the counts that the sample loader has left there.
 * `all_counts` keeps even those of dissolved calls, for a module that may lack the callee and so have to
 * leave the call open.
 */
struct ir_body plan_freeze(const struct plan *plan, uint32_t instance, struct tree_store *store,
                           bool all_counts);

/*
 * For a plan of PLAN_BUILD: lays a body out at the end of the plan, and gives its first instance. Its
 * instances and sites keep the numbers that tree.h gives them, after those that the plan has. It hangs at
 * `site`, or with NONE is a root. No size or use is counted.
 *
 * A module's plan is an exception. Most of a C++ function is dissolved copies, which no pass can change, so
 * it lays each out as one closed instance, without sites. It leaves open those that hold any of
 * `loaded_names`, as the loader must take their contexts out of the base profiles.
 */
uint32_t plan_thaw(struct plan *plan, struct ir_body body, uint32_t site);

/* The profile's names for the functions in the copies that have been laid out closed since plan_clear(). */
const Uint32Array *plan_closed_names(const struct plan *plan);

/* A function as it stands. In a policy's plan, the result lasts only until the next call of this. */
struct ir_body plan_body(const struct plan *plan, uint32_t function);

/* For a plan of PLAN_BUILD: gives it the module's body of a function. */
void plan_set_body(struct plan *plan, uint32_t function, struct ir_body body);

#endif
