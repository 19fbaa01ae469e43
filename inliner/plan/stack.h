/*
 * The stack frame of a function after inlining. Each copy's locals live only while it runs, so LLVM's stack
 * colouring lets copies that lie side by side share their slots. A frame is then the function's own, with
 * those of its heaviest chain of copies.
 */
#ifndef INLINER_PLAN_STACK_H
#define INLINER_PLAN_STACK_H

#include "inliner/plan/plan.h"

/* The share of a callee's saved registers and spills that a copy still needs. bench/estimates fits it. */
#define SPILL_SHARE 0.4

/* A function's frame with nothing inlined. */
double stack_own_bytes(const struct function *function);

/* What the copy that is inlined at a call adds to the chains that pass it. */
double stack_copy_bytes(const struct graph *graph, const struct call_copy *call, double spill_share);

/* What the heaviest chain of copies in a tree adds. `chain` may be NULL; otherwise it gets their calls,
 * outermost first. */
double stack_heaviest_chain(const struct graph *graph, const struct tree *tree, double spill_share,
                            TreeCallArray *chain);

/* A function that is over max-frame by itself may take in no locals, but spills do not count against it. */
static inline double stack_spill_share(double own_bytes, double limit)
{
    return own_bytes > limit ? 0 : SPILL_SHARE;
}

/* Whether inlining at a site would break max-frame. */
bool stack_over_limit(const struct plan *plan, uint32_t site, enum body body);

/*
 * No veto can name a static that ThinLTO has renamed. So such a link also gets -inline-max-stacksize, which
 * bars every callee whose locals are over a part of max-frame. This gives that figure, or infinity.
 */
double stack_link_limit(const struct rules *rules);

/* Whether that option bars a callee with so many bytes of locals. */
bool stack_barred_at_link(const struct rules *rules, enum lto_step step, uint64_t callee_bytes);

/*
 * For each function, the largest frame that a plan puts its body into, before any copies under it. What is
 * inlined into that body at the compile step may come along at the link. To be freed; NULL without max-frame.
 */
float *stack_floors(const struct plan *plan);

#endif
