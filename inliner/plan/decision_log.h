/*
 * The decisions of one module's passes. Their trees are immutable, so a call has no index that lasts. A
 * decision instead names its call by the path to it from the function's root, which no later inlining
 * changes.
 */
#ifndef INLINER_PLAN_DECISION_LOG_H
#define INLINER_PLAN_DECISION_LOG_H

#include "inliner/plan/plan.h"

/* One call on a path. The last step of a path has the root's function for `call`, and NONE for `promotion`.
 */
struct path_step {
    uint32_t call;
    uint32_t promotion; /* 0 for the call itself, 1 for the first that was split off it, and so on */
};
DEFINE_ARRAY(PathStepArray, struct path_step);

/* All zero is empty. */
struct decision_log {
    DecisionArray decisions; /* Each `site` is where its path starts in `steps`. */
    PathStepArray steps;     /* from the innermost call outwards */
    Uint32Array standing;    /* the decisions from decision_log_take() that no later one has overruled */
};

void decision_log_clear(struct decision_log *log);

/* Starts a decision's path. The caller adds the steps. */
static inline void decision_log_add(struct decision_log *log, struct decision decision)
{
    decision.site = log->steps.len;
    array_push(&log->decisions, decision);
}

static inline void decision_log_end_path(struct decision_log *log, uint32_t root)
{
    array_push(&log->steps, (struct path_step){root, NONE});
}

/* The number of calls on a decision's path. */
uint32_t decision_log_depth(const struct decision_log *log, const struct decision *decision);

/* Moves all of a plan's decisions into the log. */
void decision_log_take(struct decision_log *log, struct plan *plan);

/* Records the decisions in a plan. `roots` has the instance there of each function that holds one. */
void decision_log_replay(const struct decision_log *log, struct plan *plan, const uint32_t *roots);

#endif
