/*
 * Two trees of one function, side by side: the plan's and the binary's, say, or those of two runs. A call is
 * the same in both if it is reached by the same calls from the root.
 */
#ifndef INLINER_PLAN_PAIRS_H
#define INLINER_PLAN_PAIRS_H

#include "inliner/plan/plan.h"

/*
 * Gets a site of the leading tree, and the instance of the other tree that stands for the one which holds it.
 * Gives the other's instance to go on in under that site, or NONE to leave out what is inlined there. It may
 * add to the other plan.
 */
typedef uint32_t pair_visitor(void *data, uint32_t site, uint32_t other_instance);

/*
 * Visits each site under `instance` for as long as the other tree keeps up, an instance's sites before any
 * under them. Two modules' copies of one function may have different calls, and such a pair is passed over.
 */
void plan_walk_pair(const struct plan *plan, uint32_t instance, const struct plan *other,
                    uint32_t other_instance, pair_visitor *visit, void *data);

/*
 * An instance's site for a call, or the one that was split off it for a callee of another plan. Under LTO,
 * the two plans may name different modules' entries for one symbol.
 */
uint32_t plan_site_for_symbol(const struct plan *plan, uint32_t instance, uint32_t call, uint32_t callee);

/*
 * `counterparts` has an entry for each instance of a policy's plan. Given those of the roots, which may be
 * NONE, this fills in the rest: the instance of `other` that is inlined along the same calls, or NONE.
 */
void plan_find_counterparts(const struct plan *plan, const struct plan *other, uint32_t *counterparts);

/* The site of `other` that stands for a call to `callee` at a site, by such a map; or NONE. */
uint32_t plan_counterpart(const struct plan *plan, const struct plan *other, const uint32_t *counterparts,
                          uint32_t site, uint32_t callee);

#endif
