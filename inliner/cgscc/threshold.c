#include "inliner/cgscc/threshold.h"

enum { OPTSIZE_THRESHOLD = 50, MINSIZE_THRESHOLD = 5, SINGLE_BLOCK_PERCENT = 50 };

static struct threshold by_profile(const struct rules *rules, union call_traits call, int64_t value,
                                   bool for_size)
{
    int64_t hint = rules_integer(rules, P_HINT_THRESHOLD);
    if (call.inline_hint)
        value = MAX(value, hint);
    if (call.hot && !for_size)
        return (struct threshold){call.thin_prelink ? 0 : rules_integer(rules, P_HOT_CALLSITE_THRESHOLD),
                                  .bonuses = true, .hot = true};
    if (call.locally_hot && !for_size && isfinite(rules->values[P_LOCALLY_HOT_THRESHOLD]))
        return (struct threshold){rules_integer(rules, P_LOCALLY_HOT_THRESHOLD), .bonuses = true,
                                  .hot = true};
    if (call.cold)
        return (struct threshold){.value = MIN(value, rules_integer(rules, P_COLD_CALLSITE_THRESHOLD))};
    if (call.callee_hot)
        return (struct threshold){MAX(value, hint), .bonuses = true};
    if (call.callee_cold || call.declared_cold)
        return (struct threshold){.value = MIN(value, rules_integer(rules, P_COLD_CALLEE_THRESHOLD))};
    return (struct threshold){value, .bonuses = true};
}

struct threshold cgscc_threshold(const struct rules *rules, union call_traits call)
{
    bool for_size = call.optsize || call.minsize;
    int64_t value = rules_integer(rules, P_INLINE_THRESHOLD);
    if (call.dead_end)
        return (struct threshold){0};
    if (rules->size_threshold && for_size)
        value = MIN(value, call.minsize ? MINSIZE_THRESHOLD : OPTSIZE_THRESHOLD);
    if (call.minsize)
        return (struct threshold){value, .bonuses = true};
    struct threshold threshold = by_profile(rules, call, value, for_size);
    if (threshold.bonuses)
        threshold.value += (threshold.value * (call.single_block ? SINGLE_BLOCK_PERCENT : 0) / 100) +
                           (threshold.value * call.vector_bonus / 100);
    return threshold;
}
