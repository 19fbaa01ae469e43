/* What describes a candidate: one list for plugins and for the CSV that models learn from. */
#ifndef INLINER_STEPPER_FEATURES_H
#define INLINER_STEPPER_FEATURES_H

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
 * Returns a feature of the call that a decision is about. The count and the caller's size come from the
 * decision, and no other feature depends on its outcome. Returns NaN if the feature needs a callee or a body
 * that is missing.
 */
double feature_value(const struct feature_source *source, const struct decision *decision,
                     enum inlinesim_feature feature);

#endif
