/*
 * All that a module's passes have read of a setting: the counts and costs that they compared with its
 * thresholds, and the calls that they looked for among its vetoes. Any setting that gives the same outcomes
 * would make the passes do the same again, so this decides whether a cached object may be used.
 */
#ifndef INLINER_CGSCC_DEPENDENCIES_H
#define INLINER_CGSCC_DEPENDENCIES_H

#include "inliner/cgscc/threshold.h"
#include "inliner/validity.h"

/* The CGSCC inliner's threshold for one kind of call. */
struct used_threshold {
    union call_traits traits;
    struct threshold threshold;
    struct valid_range valid;
};
DEFINE_ARRAY(UsedThresholdArray, struct used_threshold);

struct dependencies {
    struct validity validity;
    UsedThresholdArray thresholds;
    Uint32Array trait_keys; /* beside `thresholds` */
    Uint64Array sought;     /* the keys that were looked for among the vetoes */
    bool asks_locally_hot;  /* Without a threshold for such calls, none is asked whether it is one. */
};

struct dependencies dependencies_start(const struct rules *rules);
void dependencies_clear(struct dependencies *dependencies);

/* Gives the index in `thresholds` for a call, and adds it if it is of a new kind. */
uint32_t dependencies_threshold(struct dependencies *dependencies, const struct rules *rules,
                                union call_traits call);

/* Whether a cost is under one of `thresholds`. */
static inline bool dependencies_under(struct dependencies *dependencies, uint32_t index, int64_t cost)
{
    struct used_threshold *used = &dependencies->thresholds.at[index];
    return range_under(&used->valid, cost, used->threshold.value);
}

/* Whether the threshold that `dependencies` has for a kind of call gives the outcomes that `used` did. */
bool dependencies_allow_threshold(struct dependencies *dependencies, const struct rules *rules,
                                  const struct used_threshold *used);
/* Takes on those outcomes. */
void dependencies_add_threshold(struct dependencies *dependencies, const struct rules *rules,
                                const struct used_threshold *used);

/* Whether other rules give the same outcomes. With `exact`, for decisions that show them, no threshold may
 * differ. */
bool dependencies_allow_rules(const struct dependencies *dependencies, const struct rules *rules, bool exact);

/* Whether none of the calls that were looked for is among the keys from directives_changed(). */
bool dependencies_allow_vetoes(const struct dependencies *dependencies, const Uint64Array *changed);

#endif
