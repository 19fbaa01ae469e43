/*
 * The one table of what became of each call of a finished run. Every view reads it: by call, by decision, or
 * by context of the profile.
 */
#ifndef SIM_ANALYSIS_OUTCOMES_H
#define SIM_ANALYSIS_OUTCOMES_H

#include "sim/testbed.h"

/* "called", "cleanup" or "policy" */
const char *inliner_word(enum inliner inliner);
/* "compile" or "link" */
const char *lto_step_word(enum lto_step step);

/* A site, or one target of an indirect site. */
struct outcome {
    uint32_t site;
    uint32_t callee;                 /* NONE if the program does not know it */
    const char *name;                /* of the callee */
    uint32_t flow;                   /* the heaviest flow through it, or NONE */
    double weight;                   /* in samples, at the end of the policy */
    bool planned;                    /* It is inlined in the policy's own plan. */
    enum inliner inliner;            /* the inliner that inlined it in its own function */
    enum lto_step step;              /* the step at which that happened */
    enum reason reason;              /* the policy's */
    const char *cause;               /* LLVM's detail for that reason, or NULL */
    bool not_imported;               /* ThinLTO does not give its module the callee's body. */
    const struct decision *decision; /* NULL if the policy never considered it */
    /* The later inliners' decisions, in order. Each is NULL if that inliner never considered the call. */
    const struct decision *late;        /* the CGSCC inliner, in the same step */
    const struct decision *link_loader; /* the sample loader at an LTO link */
    const struct decision *link_late;   /* the CGSCC inliner at an LTO link */
};
DEFINE_ARRAY(OutcomeArray, struct outcome);

/* A decision as results list it. */
struct listed_decision {
    const struct plan *plan; /* that its site is in */
    struct decision decision;
    enum inliner inliner;       /* that made it */
    const struct outcome *call; /* for one of the policy's; may be NULL */
};
DEFINE_ARRAY(ListedDecisionArray, struct listed_decision);

/* What became of the call that enters a context. */
struct context_outcome {
    const struct outcome *call; /* NULL for an outermost frame, or a call that the program lacks */
    enum inliner inliner;       /* in the binary, where the caller may be a copy */
    enum lto_step step;         /* at which it was inlined, or last looked at */
    enum reason reason;         /* of the last inliner that looked at it */
    uint32_t depth;
    double own_samples, samples; /* in the context alone, and including all the contexts under it */
    double calls;
};

/* It points into the runner, and so lasts until the next run. */
struct outcomes {
    const struct runner *runner;
    struct outcome *all;
    uint32_t count;
    uint32_t *of_flow; /* indexes into `all`; NONE for a flow that passes no site */
    struct context_outcome *contexts;
    /*
     * All decisions, in three groups. First come the policy's: its inlinings and the last refusal of each
     * remaining call, in order, then the sampled calls that it never considered. Next come the sample
     * loader's at an LTO link, which also count as the policy's. The CGSCC inliner's come last.
     */
    ListedDecisionArray *decisions;
    /* Where the first and the second group of `decisions` end. */
    uint32_t planned_decisions, policy_decisions;
    uint32_t *flow_into; /* for each context; NONE for an outermost one */
    bool *sampled;       /* for each instance of the policy's plan: whether it owns a context with samples */
};

/* The run must have been made with DETAIL_ALL. */
struct outcomes *outcomes_new(const struct runner *runner);
void outcomes_free(struct outcomes *outcomes);
typedef struct outcomes Outcomes;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcomes, outcomes_free)

/* The policy's decisions alone, with the largest count first. It lasts until the next run. */
struct hottest_decisions {
    BriefDecisionArray all;
    DecisionArray *planned; /* private: some of `all` point here */
};

/* It is far cheaper than outcomes_new(), and does not need DETAIL_ALL. */
struct hottest_decisions outcomes_hottest_decisions(const struct runner *runner);
void hottest_decisions_clear(struct hottest_decisions *hottest);
typedef struct hottest_decisions HottestDecisions;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HottestDecisions, hottest_decisions_clear)

static inline const struct outcome *outcome_of_flow(const struct outcomes *outcomes, uint32_t flow)
{
    return flow == NONE || outcomes->of_flow[flow] == NONE ? NULL : &outcomes->all[outcomes->of_flow[flow]];
}

static inline const struct listed_decision *outcomes_decision(const struct outcomes *outcomes, size_t index)
{
    return &outcomes->decisions->at[index];
}

/*
 * Returns an inliner's last decision at a site of the pipeline. Returns NULL if there is none, or if `site`
 * is NULL.
 */
const struct decision *decision_at(const struct plan *built, const struct site *site, enum inliner inliner);

/* The last decision that was made on it, or NULL. */
const struct decision *outcome_last_decision(const struct outcome *outcome);

static inline enum reason outcome_last_reason(const struct outcome *outcome)
{
    const struct decision *last = outcome_last_decision(outcome);
    return outcome->not_imported ? REASON_NOT_IMPORTED : last ? last->reason : outcome->reason;
}

/* The step at which it was inlined, or else last looked at. */
static inline enum lto_step outcome_last_step(const struct outcome *outcome)
{
    bool at_link = outcome->not_imported || outcome->link_loader || outcome->link_late;
    return outcome->inliner == BY_NEITHER && at_link ? AT_LINK : outcome->step;
}

/* As inliner_word(), or "none" if there was nothing to decide. */
static inline const char *context_outcome_word(const struct context_outcome *context)
{
    return context->call ? inliner_word(context->inliner) : "none";
}

/* The count that the policy saw, or else the weight. */
static inline double outcome_count(const struct outcome *outcome)
{
    return outcome->decision ? (double)outcome->decision->count : round(MAX(outcome->weight, 0));
}

#endif
