#include "inliner/cgscc/threshold.h"

enum { OPTSIZE_THRESHOLD = 50, MINSIZE_THRESHOLD = 5, SINGLE_BLOCK_PERCENT = 50 };

uint32_t call_traits_key(const struct call_traits *call)
{
    const bool facts[] = {call->caller_flags & FUNCTION_OPTSIZE,
                          call->caller_flags & FUNCTION_MINSIZE,
                          call->callee_flags & FUNCTION_INLINE_HINT,
                          call->callee_flags & FUNCTION_COLD,
                          call->dead_end,
                          call->hot,
                          call->cold,
                          call->locally_hot,
                          call->callee_hot,
                          call->callee_cold,
                          call->single_block,
                          call->thin_prelink};
    uint32_t key = call->vector_bonus;
#pragma GCC unroll 16
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        key = (key << 1) | facts[i];
    return key;
}

static struct threshold by_profile(const struct rules *rules, const struct call_traits *call, int64_t value,
                                   bool for_size)
{
    int64_t hint = rules_integer(rules, P_HINT_THRESHOLD);
    if (call->callee_flags & FUNCTION_INLINE_HINT)
        value = MAX(value, hint);
    if (call->hot && !for_size)
        return (struct threshold){call->thin_prelink ? 0 : rules_integer(rules, P_HOT_CALLSITE_THRESHOLD),
                                  .bonuses = true, .hot = true};
    if (call->locally_hot && !for_size && isfinite(rules->values[P_LOCALLY_HOT_THRESHOLD]))
        return (struct threshold){rules_integer(rules, P_LOCALLY_HOT_THRESHOLD), .bonuses = true,
                                  .hot = true};
    if (call->cold)
        return (struct threshold){.value = MIN(value, rules_integer(rules, P_COLD_CALLSITE_THRESHOLD))};
    if (call->callee_hot)
        return (struct threshold){MAX(value, hint), .bonuses = true};
    if (call->callee_cold || call->callee_flags & FUNCTION_COLD)
        return (struct threshold){.value = MIN(value, rules_integer(rules, P_COLD_CALLEE_THRESHOLD))};
    return (struct threshold){value, .bonuses = true};
}

struct threshold cgscc_threshold(const struct rules *rules, const struct call_traits *call)
{
    uint32_t flags = call->caller_flags;
    bool for_size = flags & (FUNCTION_OPTSIZE | FUNCTION_MINSIZE);
    int64_t value = rules_integer(rules, P_INLINE_THRESHOLD);
    if (call->dead_end)
        return (struct threshold){0};
    if (rules->size_threshold && for_size)
        value = MIN(value, flags & FUNCTION_MINSIZE ? MINSIZE_THRESHOLD : OPTSIZE_THRESHOLD);
    if (flags & FUNCTION_MINSIZE)
        return (struct threshold){value, .bonuses = true};
    struct threshold threshold = by_profile(rules, call, value, for_size);
    if (threshold.bonuses)
        threshold.value += (threshold.value * (call->single_block ? SINGLE_BLOCK_PERCENT : 0) / 100) +
                           (threshold.value * call->vector_bonus / 100);
    return threshold;
}
