/*
 * What each function is optimised for, which LLVM keeps as the attributes `optsize` and `minsize`. A build
 * gets them through -force-attribute, before any inliner runs, and keeps them through a link. That option
 * goes by name, so all functions of one name are asked for one level.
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
 * Asks for a function's level, or with NONE for that of all the rest; OPTIMIZE_UNSET takes that back. No
 * function goes under the level of its source's attributes. It fails for one that is `optnone`, has no body,
 * or has a name that a build cannot be given.
 */
bool plan_set_level(struct plan *plan, uint32_t function, enum optimize_for level);

/* What has been asked for, if anything. For NONE, `optimize-for` wins over plan_set_level(). */
enum optimize_for plan_asked_level(const struct plan *plan, uint32_t function);

/* Whether plan_set_level() has been used. */
bool plan_has_levels(const struct plan *plan);

/* Whether LLVM's options and a list of calls can spell a function's name. */
bool plan_can_name(const struct plan *plan, uint32_t function);

/* For a build's plan: takes over the levels of another, or with NULL drops all. Gives whether any has
 * changed. */
bool plan_copy_levels(struct plan *plan, const struct plan *from);

#endif
