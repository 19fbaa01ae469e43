/* The most that a call may cost under LLVM's own cost model (updateThreshold, LLVM 19). */
#ifndef INLINER_CGSCC_THRESHOLD_H
#define INLINER_CGSCC_THRESHOLD_H

#include "inliner/rules.h"

/* All that the threshold depends on. */
union call_traits {
    struct {
        bool optsize : 1, minsize : 1;           /* of the caller */
        bool inline_hint : 1, declared_cold : 1; /* of the callee */
        bool dead_end : 1;
        bool hot : 1, cold : 1;
        bool locally_hot : 1;                 /* It runs many times for each entry to its caller. */
        bool callee_hot : 1, callee_cold : 1; /* by its entry count */
        bool single_block : 1;
        bool thin_prelink : 1; /* A hot call is left to the link, where its profile is matched again. */
        uint16_t vector_bonus;
    };
    uint32_t key; /* Two calls with one key have the same threshold under any rules. */
};

/* Starts from the functions' masks of enum function_flag. The caller's is from flags_at_level(). */
static inline union call_traits call_traits_of(uint32_t caller_flags, uint32_t callee_flags)
{
    union call_traits traits = {.key = 0};
    traits.optsize = caller_flags & FUNCTION_OPTSIZE;
    traits.minsize = caller_flags & FUNCTION_MINSIZE;
    traits.inline_hint = callee_flags & FUNCTION_INLINE_HINT;
    traits.declared_cold = callee_flags & FUNCTION_COLD;
    return traits;
}

struct threshold {
    int64_t value;
    bool bonuses; /* Whether the last call to a local function gets its bonus. */
    bool hot;     /* Whether it is the threshold of a hot call. */
};

struct threshold cgscc_threshold(const struct rules *rules, union call_traits call);

#endif
