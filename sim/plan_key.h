/* The cache keys by which a runner knows that a setting would give the plan that it already has. */
#ifndef SIM_PLAN_KEY_H
#define SIM_PLAN_KEY_H

#include "inliner/setting.h"

/* A plan with this key is never used again. */
enum { NO_PLAN_KEY = 0 };

/*
 * A hash of all that a policy's inlinings depend on, with the contents of any list of calls. For LLVM's own
 * loader it leaves out what the plan's `validity` covers.
 */
uint64_t plan_key(const struct setting *setting, const struct context_sizes *sizes);

/* A hash of the vetoes and levels that are added to those inlinings. */
uint64_t plan_directives_key(const struct setting *setting);

#endif
