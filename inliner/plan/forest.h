/* Trees of a build, apart from the plan that they grew in. Their indices count from their own start. */
#ifndef INLINER_PLAN_FOREST_H
#define INLINER_PLAN_FOREST_H

#include "inliner/plan/plan.h"

struct forest {
    SiteArray sites;
    InstanceArray instances;
    DecisionArray *decisions;
    ValueProfileArray *value_profiles;
};

/*
 * Takes from a plan all decisions, the trees that hold them, and those of the roots that `places` has
 * anything but NONE for. That array has an entry for each instance, and is left with its index in the forest,
 * or NONE. The plan must be cleared afterwards. With `copy`, it keeps its memory for the next use.
 */
struct forest forest_take(struct plan *plan, uint32_t *places, bool copy);
void forest_clear(struct forest *forest);

/*
 * Adds the trees and their decisions to a build's plan, and gives the index of the first instance there.
 * Without `copy`, the forest must be cleared afterwards.
 */
uint32_t forest_plant(struct forest *forest, struct plan *plan, bool copy);

/* A hash of all that a copy of the tree takes from it. The last two are scratch memory, of uint32_t. */
uint64_t tree_digest(const struct plan *plan, uint32_t root, Uint32Array *instances, Uint32Array *words);

#endif
