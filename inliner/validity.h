/*
 * The valid ranges of the four parameters that LLVM's sample loader uses only in comparisons. A sweep changes
 * these in small steps, and most steps change the outcome of no comparison, so the cached result can be
 * reused. Code must compare with these parameters only through the functions here, or the ranges will be
 * wrong.
 */
#ifndef INLINER_VALIDITY_H
#define INLINER_VALIDITY_H

#include "inliner/rules.h"
#include "inliner/valid_range.h"

struct validity {
    struct valid_range hot_count, cold_count, hot_threshold, cold_threshold;
};

#define ALWAYS_VALID ((struct validity){ANY_VALUE, ANY_VALUE, ANY_VALUE, ANY_VALUE})

/* Whether a parameter affects the inliners only through the four values in struct validity. */
static inline bool validity_covers(uint32_t param)
{
    return param == P_HOT_COUNT || param == P_HOT_PERCENTILE || param == P_COLD_COUNT ||
           param == P_COLD_PERCENTILE || param == P_HOT_THRESHOLD || param == P_COLD_THRESHOLD;
}

static inline bool count_is_hot(struct validity *validity, const struct rules *rules, uint64_t count)
{
    return !range_count_under(&validity->hot_count, count, rules->hot_count);
}

/* In some places, LLVM does not take the hot count itself as hot. */
static inline bool count_is_over_hot(struct validity *validity, const struct rules *rules, uint64_t count)
{
    return range_count_over(&validity->hot_count, count, rules->hot_count);
}

static inline bool count_is_cold(struct validity *validity, const struct rules *rules, uint64_t count)
{
    return !range_count_over(&validity->cold_count, count, rules->cold_count);
}

/* Whether a cost is under the sample loader's threshold for a hot call, or for a cold one. */
static inline bool cost_is_under(struct validity *validity, const struct rules *rules, int64_t cost, bool hot)
{
    return range_under(hot ? &validity->hot_threshold : &validity->cold_threshold, cost,
                       rules_integer(rules, hot ? P_HOT_THRESHOLD : P_COLD_THRESHOLD));
}

static inline bool validity_holds(const struct validity *validity, const struct rules *rules)
{
    return range_holds(validity->hot_count, range_count(rules->hot_count)) &&
           range_holds(validity->cold_count, range_count(rules->cold_count)) &&
           range_holds(validity->hot_threshold, rules_integer(rules, P_HOT_THRESHOLD)) &&
           range_holds(validity->cold_threshold, rules_integer(rules, P_COLD_THRESHOLD));
}

/* Narrows each range of `validity` to its intersection with that of `other`. */
static inline void validity_narrow(struct validity *validity, const struct validity *other)
{
    validity->hot_count = range_of_both(validity->hot_count, other->hot_count);
    validity->cold_count = range_of_both(validity->cold_count, other->cold_count);
    validity->hot_threshold = range_of_both(validity->hot_threshold, other->hot_threshold);
    validity->cold_threshold = range_of_both(validity->cold_threshold, other->cold_threshold);
}

#endif
