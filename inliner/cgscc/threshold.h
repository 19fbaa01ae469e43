/* The most that a call may cost under LLVM's own cost model (updateThreshold, LLVM 19). */
#ifndef INLINER_CGSCC_THRESHOLD_H
#define INLINER_CGSCC_THRESHOLD_H

#include "inliner/rules.h"

/* All that the threshold depends on. */
struct call_traits {
    uint32_t caller_flags, callee_flags; /* of enum function_flag; the caller's are from flags_at_level() */
    bool dead_end;
    bool hot, cold;
    bool locally_hot;             /* It runs many times for each entry to its caller. */
    bool callee_hot, callee_cold; /* by its entry count */
    bool single_block;
    uint32_t vector_bonus;
    bool thin_prelink; /* A hot call is left to the link, where its profile is matched again. */
};

struct threshold {
    int64_t value;
    bool bonuses; /* Whether the last call to a local function gets its bonus. */
    bool hot;     /* Whether it is the threshold of a hot call. */
};

/* Two calls with one key have the same threshold under any rules. */
uint32_t call_traits_key(const struct call_traits *call);

struct threshold cgscc_threshold(const struct rules *rules, const struct call_traits *call);

#endif
