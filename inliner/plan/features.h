/* What describes a candidate: one list for plugins and for the CSV that models learn from. */
#ifndef INLINER_PLAN_FEATURES_H
#define INLINER_PLAN_FEATURES_H

#include "inliner/plan/plan.h"
#include "inliner/policy.h"
#include "inlinesim/plugin.h"

enum { FEATURE_COUNT = INLINESIM_CALLEE_BYTES + 1 };

extern const char *const feature_names[FEATURE_COUNT];

/* For each function, what does not change during a run. */
struct function_features {
    double entries, callers;
};

/* To be freed. */
struct function_features *function_features_of(const struct graph *graph);

struct feature_source {
    const struct plan *plan;
    const struct function_features *functions;
    const struct estimator *estimator;
};

/*
 * A feature of the call that a decision is about. Its count and the caller's size are the decision's, and
 * the rest does not depend on the outcome. NaN where there is no callee, or no body, to give it.
 */
double feature_value(const struct feature_source *source, const struct decision *decision,
                     enum inlinesim_feature feature);

#endif
