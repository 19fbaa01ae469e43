/* How far a threshold may move before any comparison with it comes out otherwise. */
#ifndef INLINER_LEEWAY_H
#define INLINER_LEEWAY_H

#include "callgraph/support/base.h"

struct leeway {
    int64_t above, most;
};

#define ANY_LEEWAY ((struct leeway){INT64_MIN, INT64_MAX})

/* Gives whether `value` is under the threshold, and narrows the leeway to those that say the same. */
static inline bool leeway_under(struct leeway *leeway, int64_t value, int64_t threshold)
{
    if (value < threshold)
        leeway->above = MAX(leeway->above, value);
    else
        leeway->most = MIN(leeway->most, value);
    return value < threshold;
}

static inline bool leeway_allows(struct leeway leeway, int64_t threshold)
{
    return leeway.above < threshold && threshold <= leeway.most;
}

static inline struct leeway leeway_of_both(struct leeway a, struct leeway b)
{
    return (struct leeway){MAX(a.above, b.above), MIN(a.most, b.most)};
}

#endif
