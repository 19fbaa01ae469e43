/*
 * Each call once, with all the decisions that were made on it and what came of them. A call is a place in a
 * function, or in a body that was inlined into it, together with a callee. The copies of a function that
 * several modules compile count as one, and the copy that the linker keeps speaks for them.
 */
#ifndef SIM_ANALYSIS_FINAL_CALLS_H
#define SIM_ANALYSIS_FINAL_CALLS_H

#include "sim/analysis/outcomes.h"

enum fate {
    FATE_POLICY,
    FATE_CGSCC,
    FATE_IN_COPIES, /* Its function's body is gone, and every copy of that has it inlined. */
    FATE_CALLED,
    FATE_REMOVED, /* It was left, but the binary has no copy of it. */
    FATE_COUNT
};

/* "policy", "cleanup", "copies", "called" or "removed" */
const char *fate_word(enum fate fate);

/* Each inliner at each step, in the order that they run. */
enum { CALL_TURNS = 4 };

struct final_call {
    const struct listed_decision *turns[CALL_TURNS]; /* NULL where that inliner did not weigh it */
    const struct listed_decision *last;              /* the one that inlined it, or else the last */
    const struct outcome *outcome;                   /* in the policy's plan; NULL if it came up later */
    enum fate fate;
    enum lto_step step; /* of `last`, or at which the binary's copy was inlined */
    enum reason reason;
    uint64_t count;                         /* the highest that an inliner went by */
    uint32_t decisions;                     /* with those on other modules' copies */
    uint32_t called_copies, inlined_copies; /* in the binary, wherever its function was inlined too */
};
DEFINE_ARRAY(FinalCallArray, struct final_call);

/* Of struct final_call, hottest first. It points into `outcomes`. */
FinalCallArray *final_calls(const struct outcomes *outcomes);

#endif
