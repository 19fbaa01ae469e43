/* A priority queue of all the program's calls, which the policies `module`, `gcc` and `knapsack` share. */
#ifndef INLINER_POLICIES_QUEUE_H
#define INLINER_POLICIES_QUEUE_H

#include "inliner/plan/choices.h"

/* Lower goes first: by tier, then by value. */
struct rank {
    int tier;
    double value;
};

struct queue_rules {
    struct rank (*rank)(void *data, const struct choice *choice, struct price price);
    /* Sets the reason, and any threshold or limit. It is not asked about a call that is illegal. */
    void (*judge)(void *data, const struct choice *choice, struct price price, struct decision *decision);
    bool promotes; /* Whether the targets of indirect calls are queued too. */
};

/*
 * Takes the best call until none is left, copying each callee as it is at that moment, and queues the calls
 * that this exposes. A call whose rank has worsened goes back in, up to 100 times; one whose rank has
 * improved waits its turn. A callee that is already on the call's chain is refused, which ends cycles.
 */
void queue_run(struct plan *plan, const struct queue_rules *rules, void *data);

#endif
