/*
 * The program's calls as items of the bound's knapsack. No count is understated, and no growth is overstated.
 */
#ifndef SIM_BOUND_ITEMS_H
#define SIM_BOUND_ITEMS_H

#include "inliner/plan/plan.h"

struct bound_item {
    uint32_t body; /* the callee, if its body may leave the program; else NONE */
    bool needed;   /* That body cannot leave unless this call is inlined. */
    double size;   /* the least that inlining any copy of the call adds; never negative */
    double calls;
};
DEFINE_ARRAY(BoundItemArray, struct bound_item);

struct bound_items {
    BoundItemArray *list;
    double least_growth; /* what inlinings that shrink their callers can give back; never positive */
};

struct bound_items bound_items_of(const struct plan *blank);

#endif
