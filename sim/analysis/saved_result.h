/* Reads back what `run --format json` wrote. */
#ifndef SIM_ANALYSIS_SAVED_RESULT_H
#define SIM_ANALYSIS_SAVED_RESULT_H

#include "callgraph/support/error.h"
#include "inliner/plan/plan.h"

#include <jansson.h>

/* The key of the list that holds an inliner's decisions. */
static inline const char *saved_result_list(enum inliner inliner)
{
    return inliner == BY_POLICY ? "decisions" : "cleanup_decisions";
}

/* Whether a file is JSON, by its name or its first bytes. No profile is. */
bool saved_result_recognised(const char *path, GBytes *bytes);

/* Checks every field that diff_new() reads. NULL on failure. */
json_t *saved_result_parse(const char *path, GBytes *bytes, int newest_schema, struct error *err);

#endif
