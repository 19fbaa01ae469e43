/*
 * The valid ranges of the parameters that LLVM's sample loader uses only in comparisons. A sweep changes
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
    struct valid_range growth_limit, limit_min, limit_max;
};

#define ALWAYS_VALID                                                                                         \
    ((struct validity){ANY_VALUE, ANY_VALUE, ANY_VALUE, ANY_VALUE, ANY_VALUE, ANY_VALUE, ANY_VALUE})

/* Whether a parameter affects the inliners only through the values in struct validity. */
static inline bool validity_covers(uint32_t param)
{
    return param == P_HOT_COUNT || param == P_HOT_PERCENTILE || param == P_COLD_COUNT ||
           param == P_COLD_PERCENTILE || param == P_HOT_THRESHOLD || param == P_COLD_THRESHOLD ||
           param == P_GROWTH_LIMIT || param == P_LIMIT_MIN || param == P_LIMIT_MAX;
}

/* The loader's decisions show these parameters, so a result with decisions holds only for the same values. */
struct shown_limits {
    double values[5];
};

static inline struct shown_limits shown_limits_of(const struct rules *rules)
{
    const double *values = rules->values;
    return (struct shown_limits){{values[P_HOT_THRESHOLD], values[P_COLD_THRESHOLD], values[P_GROWTH_LIMIT],
                                  values[P_LIMIT_MIN], values[P_LIMIT_MAX]}};
}

static inline bool shown_limits_equal(struct shown_limits a, struct shown_limits b)
{
    bool equal = true;
    for (size_t i = 0; i < G_N_ELEMENTS(a.values); i++)
        equal &= a.values[i] == b.values[i];
    return equal;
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

/* Whether a function that began with `first_size` instructions is still under its rules_size_limit(). */
static inline bool size_is_under_limit(struct validity *validity, const struct rules *rules,
                                       uint32_t first_size, int64_t size)
{
    int64_t growth = rules_integer(rules, P_GROWTH_LIMIT), most_growth = UINT32_MAX / MAX(first_size, 1);
    if (range_under(&validity->limit_min, size, rules_integer(rules, P_LIMIT_MIN)))
        return true;
    if (!range_under(&validity->limit_max, size, rules_integer(rules, P_LIMIT_MAX)))
        return false;
    if (first_size && !range_under(&validity->growth_limit, most_growth, growth))
        return range_under(&validity->growth_limit, size / first_size, growth);
    /* The product is 0 or has wrapped round. */
    validity->growth_limit = (struct valid_range){growth, growth};
    return size < rules_size_limit(rules, first_size);
}

static inline bool validity_holds(const struct validity *validity, const struct rules *rules)
{
    return range_holds(validity->hot_count, range_count(rules->hot_count)) &&
           range_holds(validity->cold_count, range_count(rules->cold_count)) &&
           range_holds(validity->hot_threshold, rules_integer(rules, P_HOT_THRESHOLD)) &&
           range_holds(validity->cold_threshold, rules_integer(rules, P_COLD_THRESHOLD)) &&
           range_holds(validity->growth_limit, rules_integer(rules, P_GROWTH_LIMIT)) &&
           range_holds(validity->limit_min, rules_integer(rules, P_LIMIT_MIN)) &&
           range_holds(validity->limit_max, rules_integer(rules, P_LIMIT_MAX));
}

/* Narrows each range of `validity` to its intersection with that of `other`. */
static inline void validity_narrow(struct validity *validity, const struct validity *other)
{
    validity->hot_count = range_of_both(validity->hot_count, other->hot_count);
    validity->cold_count = range_of_both(validity->cold_count, other->cold_count);
    validity->hot_threshold = range_of_both(validity->hot_threshold, other->hot_threshold);
    validity->cold_threshold = range_of_both(validity->cold_threshold, other->cold_threshold);
    validity->growth_limit = range_of_both(validity->growth_limit, other->growth_limit);
    validity->limit_min = range_of_both(validity->limit_min, other->limit_min);
    validity->limit_max = range_of_both(validity->limit_max, other->limit_max);
}

#endif
