/*
 * Lists each call once, with all the decisions on it and its final fate. A call is a callee together with a
 * place in a function, or in a body that was inlined into it. If several modules compile a function, its
 * calls are listed once, as they are in the copy that the linker keeps.
 */
#ifndef SIM_ANALYSIS_FINAL_CALLS_H
#define SIM_ANALYSIS_FINAL_CALLS_H

#include "sim/analysis/outcomes.h"

enum fate {
    FATE_POLICY,
    FATE_CGSCC,
    /* Its function's out-of-line body is gone, and every inlined copy of the function has it inlined. */
    FATE_IN_COPIES,
    FATE_CALLED,
    FATE_REMOVED, /* It was not inlined, but the binary has no copy of it. */
    FATE_COUNT
};

/* "policy", "cleanup", "copies", "called" or "removed" */
const char *fate_word(enum fate fate);

/* A turn is one inliner at one step. Turns are numbered in the order in which they run. */
enum { CALL_TURNS = 4 };

struct final_call {
    const struct listed_decision *turns[CALL_TURNS]; /* NULL where that inliner did not consider it */
    const struct listed_decision *last;              /* the one that inlined it, or else the last */
    const struct outcome *outcome;                   /* in the policy's plan; NULL if it came up later */
    enum fate fate;
    enum lto_step step; /* of `last`, or at which the binary's copy was inlined */
    enum reason reason;
    uint64_t count;                         /* the highest count that any inliner saw */
    uint32_t decisions;                     /* how many, including those on other modules' copies */
    uint32_t called_copies, inlined_copies; /* in the binary, including inlined copies of its function */
};
DEFINE_ARRAY(FinalCallArray, struct final_call);

/* Lists the calls, hottest first. The result points into `outcomes`. */
FinalCallArray *final_calls(const struct outcomes *outcomes);

#endif
