/*
 * The values of a threshold for which every comparison made with it so far comes out the same. A result that
 * depends on a threshold only through such comparisons is valid for all of them.
 */
#ifndef INLINER_VALID_RANGE_H
#define INLINER_VALID_RANGE_H

#include "callgraph/support/base.h"

/* Both ends are included. */
struct valid_range {
    int64_t least, most;
};

#define ANY_VALUE ((struct valid_range){INT64_MIN, INT64_MAX})

/* Returns `value < threshold`, and narrows the range to the thresholds that give the same result. */
static inline bool range_under(struct valid_range *range, int64_t value, int64_t threshold)
{
    if (value < threshold)
        range->least = MAX(range->least, value + 1);
    else
        range->most = MIN(range->most, value);
    return value < threshold;
}

static inline bool range_holds(struct valid_range range, int64_t threshold)
{
    return range.least <= threshold && threshold <= range.most;
}

static inline struct valid_range range_of_both(struct valid_range a, struct valid_range b)
{
    return (struct valid_range){MAX(a.least, b.least), MIN(a.most, b.most)};
}

/* Maps an unsigned count to the signed values that a range holds, preserving order. */
static inline int64_t range_count(uint64_t count)
{
    return (int64_t)(count ^ (UINT64_C(1) << 63));
}

/* Gives `count < threshold`, as range_under() does. */
static inline bool range_count_under(struct valid_range *range, uint64_t count, uint64_t threshold)
{
    return range_under(range, range_count(count), range_count(threshold));
}

/* Gives `count > threshold`, as range_under() does. */
static inline bool range_count_over(struct valid_range *range, uint64_t count, uint64_t threshold)
{
    return count && !range_count_under(range, count - 1, threshold);
}

#endif
