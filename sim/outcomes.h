/* What became of every call of a finished run, under the policy and then under the clean-up. */
#ifndef SIM_OUTCOMES_H
#define SIM_OUTCOMES_H

#include "sim/testbed.h"

enum inliner { BY_NEITHER, BY_CLEANUP, BY_POLICY };

/* "called", "cleanup" or "policy" */
const char *inliner_word(enum inliner inliner);

/* A site, or one target of an indirect site. */
struct outcome {
    uint32_t site;
    uint32_t callee;  /* NONE if the program does not know it */
    const char *name; /* of the callee */
    uint32_t flow;    /* the heaviest that passes here, or NONE */
    double weight;    /* in samples, at the end of the policy */
    enum inliner inliner;
    enum reason reason;               /* the policy's */
    const struct decision *decision;  /* NULL if the policy never weighed it */
    const struct late_decision *late; /* NULL if the clean-up never did */
};

/* It points into the runner, and so lasts until the next run. */
struct outcomes {
    const struct runner *runner;
    struct outcome *all;
    uint32_t count;
    uint32_t *of_flow;   /* indexes into `all`; NONE for a flow that passes no site */
    uint32_t *flow_into; /* for each context; NONE for an outermost one */
};

/* The runner must have recorded. */
struct outcomes *outcomes_new(const struct runner *runner);
void outcomes_free(struct outcomes *outcomes);
typedef struct outcomes Outcomes;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcomes, outcomes_free)

static inline const struct outcome *outcome_of_flow(const struct outcomes *outcomes, uint32_t flow)
{
    return flow == NONE || outcomes->of_flow[flow] == NONE ? NULL : &outcomes->all[outcomes->of_flow[flow]];
}

/* The count that the policy saw, or else the weight. */
static inline double outcome_count(const struct outcome *outcome)
{
    return outcome->decision ? (double)outcome->decision->count : round(MAX(outcome->weight, 0));
}

#endif
