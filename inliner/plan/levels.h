/*
 * What each function is optimised for, which LLVM keeps as the attributes `optsize` and `minsize`. A build
 * sets them with -force-attribute before any inliner runs, and they last through the link. That option
 * selects functions by name, so all functions of one name are given the same level.
 */
#ifndef INLINER_PLAN_LEVELS_H
#define INLINER_PLAN_LEVELS_H

#include "inliner/plan/plan.h"

/* The level that a function is compiled at, in any plan. Inlined code has that of the function it is in. */
enum optimize_for plan_level(const struct plan *plan, uint32_t function);

/* The level that it has in the user's build, by its file's -O and its own attributes. */
enum optimize_for plan_built_level(const struct plan *plan, uint32_t function);

/* A function's flags, with FUNCTION_OPTSIZE and FUNCTION_MINSIZE as a level has them. */
uint32_t flags_at_level(const struct function *function, enum optimize_for level);

/*
 * Requests a level for a function, or for all other functions if `function` is NONE. OPTIMIZE_UNSET cancels
 * the request. A size attribute in the source still applies. Fails if the function is `optnone`, has no body,
 * or has a name that cannot be passed to a build.
 */
bool plan_set_level(struct plan *plan, uint32_t function, enum optimize_for level);

/*
 * Returns the requested level, or OPTIMIZE_UNSET. For NONE, the parameter `optimize-for` overrides
 * plan_set_level().
 */
enum optimize_for plan_asked_level(const struct plan *plan, uint32_t function);

/* Whether plan_set_level() has been used. */
bool plan_has_levels(const struct plan *plan);

/* Whether LLVM's options and a list of calls can spell a function's name. */
bool plan_can_name(const struct plan *plan, uint32_t function);

/*
 * Copies another plan's levels into a build's plan, or clears them if `from` is NULL. Returns whether any
 * changed.
 */
bool plan_copy_levels(struct plan *plan, const struct plan *from);

#endif
