/* A trace of the policy in one function: each candidate that it considered, in order, and the size so far. */
#ifndef SIM_SKETCH_QUEUE_H
#define SIM_SKETCH_QUEUE_H

#include "sim/analysis/outcomes.h"

struct pick {
    const char *callee;
    uint32_t depth; /* 1 for a call that the function was written with */
    const struct decision *decision;
    int64_t size_after; /* of the function, in IR instructions */
};
DEFINE_ARRAY(PickArray, struct pick);

struct queue_trace {
    const char *function;
    PickArray *picks[AT_LINK + 1]; /* for each step */
};

/*
 * Traces one of the functions in `names`, or of all functions if that is NULL. It prefers a function whose
 * queue was stopped by a limit, and then the one whose candidates have the most calls. Returns false if the
 * policy considered no call in any of them.
 */
bool queue_trace_find(struct queue_trace *trace, const struct runner *runner, GHashTable *names);
void queue_trace_clear(struct queue_trace *trace);
typedef struct queue_trace QueueTrace;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(QueueTrace, queue_trace_clear)

static inline bool pick_is_stopped(const struct pick *pick)
{
    return pick->decision->reason == REASON_SIZE_LIMIT || pick->decision->reason == REASON_BUDGET;
}

#endif
