/* A graph with its empty plan. Most settings share one; those with a `rebuilds_graph` parameter need their
 * own. */
#ifndef SIM_STAGE_H
#define SIM_STAGE_H

#include "inliner/plan/plan.h"

struct stage {
    double values[COMMON_PARAM_COUNT]; /* of the setting that it was made for */
    struct profile *pruned;            /* what the graph has in place of the profile, or NULL */
    struct graph *graph;
    struct plan *blank;
};

/* The profile as these values would have it: trimmed, say. NULL if they leave it as it is. */
struct profile *stage_prune(const struct profile *profile, const double *values);

struct stage *stage_new(const struct profile *profile, const struct program *program, const double *values);
void stage_free(struct stage *stage);
bool stage_suits(const struct stage *stage, const double *values);

#endif
