#include "inliner/cgscc/dependencies.h"

#include "inliner/key_filter.h"

static bool asks_locally_hot(const struct rules *rules)
{
    return isfinite(rules->values[P_LOCALLY_HOT_THRESHOLD]);
}

struct dependencies dependencies_start(const struct rules *rules)
{
    return (struct dependencies){ALWAYS_VALID, .asks_locally_hot = asks_locally_hot(rules)};
}

void dependencies_clear(struct dependencies *dependencies)
{
    array_clear(&dependencies->thresholds);
    array_clear(&dependencies->trait_keys);
    array_clear(&dependencies->sought);
}

/* A module has a few dozen kinds of call. */
uint32_t dependencies_threshold(struct dependencies *dependencies, const struct rules *rules,
                                union call_traits call)
{
    for (uint32_t i = 0; i < dependencies->trait_keys.len; i++)
        if (dependencies->trait_keys.at[i] == call.key)
            return i;
    array_push(&dependencies->thresholds,
               (struct used_threshold){call, cgscc_threshold(rules, call), ANY_VALUE});
    return array_push(&dependencies->trait_keys, call.key)->len - 1;
}

static bool threshold_holds(const struct used_threshold *used, struct threshold now, bool exact)
{
    return now.bonuses == used->threshold.bonuses && now.hot == used->threshold.hot &&
           (exact ? now.value == used->threshold.value : range_holds(used->valid, now.value));
}

bool dependencies_allow_threshold(struct dependencies *dependencies, const struct rules *rules,
                                  const struct used_threshold *used)
{
    uint32_t index = dependencies_threshold(dependencies, rules, used->traits);
    return threshold_holds(used, dependencies->thresholds.at[index].threshold, false);
}

void dependencies_add_threshold(struct dependencies *dependencies, const struct rules *rules,
                                const struct used_threshold *used)
{
    uint32_t index = dependencies_threshold(dependencies, rules, used->traits);
    struct valid_range *valid = &dependencies->thresholds.at[index].valid;
    *valid = range_of_both(*valid, used->valid);
}

bool dependencies_allow_rules(const struct dependencies *dependencies, const struct rules *rules, bool exact)
{
    bool hold = validity_holds(&dependencies->validity, rules) &&
                dependencies->asks_locally_hot == asks_locally_hot(rules);
    for (uint32_t i = 0; hold && i < dependencies->thresholds.len; i++) {
        const struct used_threshold *used = &dependencies->thresholds.at[i];
        hold = threshold_holds(used, cgscc_threshold(rules, used->traits), exact);
    }
    return hold;
}

static int compare_keys(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

bool dependencies_allow_vetoes(const struct dependencies *dependencies, const Uint64Array *changed)
{
    struct key_filter filter = {{0}};
    for (uint32_t i = 0; i < changed->len; i++)
        key_filter_add(&filter, changed->at[i]);
    for (uint32_t i = 0; i < dependencies->sought.len; i++) {
        const uint64_t *key = &dependencies->sought.at[i];
        if (key_filter_may_have(&filter, *key) && array_search(changed, key, compare_keys))
            return false;
    }
    return true;
}
