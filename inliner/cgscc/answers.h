/*
 * All that a module's passes have asked of the thresholds, the hot and cold counts and the vetoes. Under any
 * others that give the same answers, they would do the same again.
 */
#ifndef INLINER_CGSCC_ANSWERS_H
#define INLINER_CGSCC_ANSWERS_H

#include "inliner/cgscc/threshold.h"
#include "inliner/leeway.h"

/* The threshold of one kind of call. */
struct answered_threshold {
    uint32_t key;
    struct call_traits traits;
    struct threshold given;
    struct leeway leeway;
};
DEFINE_ARRAY(AnsweredThresholdArray, struct answered_threshold);

struct answers {
    struct leeway hot_count, cold_count;
    AnsweredThresholdArray thresholds;
    Uint64Array sought; /* the keys that were looked for among the vetoes */
};

#define NO_ANSWERS ((struct answers){.hot_count = ANY_LEEWAY, .cold_count = ANY_LEEWAY})

void answers_clear(struct answers *answers);

static inline int64_t signed_count(uint64_t count)
{
    return (int64_t)MIN(count, INT64_MAX);
}

static inline bool answer_hot(struct answers *answers, const struct rules *rules, uint64_t count)
{
    return !leeway_under(&answers->hot_count, signed_count(count), signed_count(rules->hot_count));
}

static inline bool answer_cold(struct answers *answers, const struct rules *rules, uint64_t count)
{
    return leeway_under(&answers->cold_count, signed_count(count) - 1, signed_count(rules->cold_count));
}

/* Gives an index for the two below. */
uint32_t answer_threshold(struct answers *answers, const struct rules *rules, const struct call_traits *call);

static inline struct answered_threshold *answered_threshold(const struct answers *answers, uint32_t index)
{
    return &answers->thresholds.at[index];
}

static inline bool answer_under(struct answers *answers, uint32_t threshold, int64_t cost)
{
    struct answered_threshold *answered = answered_threshold(answers, threshold);
    return leeway_under(&answered->leeway, cost, answered->given.value);
}

typedef union DirectiveArray DirectiveArray;

/*
 * `changed_vetoes` are from directives_changed(). With `shown`, the thresholds must be the very same, since
 * decisions have recorded them.
 */
bool answers_hold(const struct answers *answers, const struct rules *rules,
                  const DirectiveArray *changed_vetoes, bool shown);

#endif
