/* A graph with its empty plan. Most settings share one: see param_rebuilds_graph(). */
#ifndef SIM_PREPARED_GRAPH_H
#define SIM_PREPARED_GRAPH_H

#include "inliner/plan/plan.h"

struct prepared_graph {
    double values[COMMON_PARAM_COUNT]; /* of the setting that it was made for */
    struct profile *pruned;            /* what the graph has in place of the profile, or NULL */
    struct graph *graph;
    enum plan_scope scope; /* with every call that the build could inline: across modules, under LTO */
    struct plan *blanks[PLAN_PROGRAM + 1]; /* private */
};

/*
 * Returns the profile as these values change it, by trimming for example. Returns NULL if they do not change
 * it.
 */
struct profile *prepared_graph_prune(const struct profile *profile, const double *values);

struct prepared_graph *prepared_graph_new(const struct profile *profile, const struct program *program,
                                          const double *values);
void prepared_graph_free(struct prepared_graph *prepared);
/* Initialises a zeroed prepared graph in place, for one that is part of another struct. */
void prepared_graph_init(struct prepared_graph *prepared, const struct profile *profile,
                         const struct program *program, const double *values);
void prepared_graph_clear(struct prepared_graph *prepared);

/* An empty plan that threads may share. It is as large as any other, and is made when it is first asked for.
 */
const struct plan *prepared_graph_blank(const struct prepared_graph *prepared, enum plan_scope scope);

/* Whether two settings' values have the same graph. */
bool prepared_values_agree(const double *a, const double *b);

/* Makes a cache of the most recently used graphs. Threads may share it. */
struct prepared_cache *prepared_cache_new(const struct profile *profile, const struct program *program);
void prepared_cache_free(struct prepared_cache *cache);

/* Returns the graph for these values. It stays valid until it is released, even if the cache evicts it. */
const struct prepared_graph *prepared_cache_get(struct prepared_cache *cache, const double *values);
/* Releases a graph from prepared_cache_get(). NULL is allowed. */
void prepared_graph_release(const struct prepared_graph *prepared);

#endif
