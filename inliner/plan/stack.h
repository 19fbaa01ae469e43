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

/* What an instance that is no root adds to the chains that pass it. */
double stack_copy_bytes(const struct plan *plan, uint32_t instance, double spill_share);

struct stack_chain {
    double bytes;  /* that its copies add */
    uint32_t last; /* the innermost of them; or the top, if none adds anything */
};
DEFINE_ARRAY(StackChainArray, struct stack_chain);

/* The heaviest under an instance. */
struct stack_chain stack_heaviest_chain(const struct plan *plan, uint32_t top, double spill_share);

/* Whether inlining at a site would break max-frame. A function that is over it alone may take in no locals.
 */
bool stack_over_limit(const struct plan *plan, uint32_t site, enum body body);

/*
 * No veto can name a static that ThinLTO has renamed. So such a link also gets -inline-max-stacksize, which
 * bars every callee whose locals are over a part of max-frame. The first gives that figure, or infinity.
 */
double stack_link_limit(const struct rules *rules);
bool stack_barred_at_link(const struct plan *plan, uint32_t callee);

/*
 * For each function, the largest frame that a plan puts its body into, before any copies under it. What is
 * inlined into that body at the compile step may come along at the link. To be freed; NULL without max-frame.
 */
float *stack_floors(const struct plan *plan);

#endif
