/* The order in which LLVM visits functions: callers first, by the call graph that the profile shows. */
#ifndef CALLGRAPH_GRAPH_TOP_DOWN_H
#define CALLGRAPH_GRAPH_TOP_DOWN_H

#include "callgraph/profile/profile.h"

/*
 * The profile's names, top-down (ProfiledCallGraph and scc_member_iterator, LLVM 19).
 * Edges lighter than `least_weight` are left out.
 */
Uint32Array *profile_order(const struct profile *profile, uint64_t least_weight);

/* The part of a profile that one module loads. */
struct profile_part {
    Uint32Array *contexts; /* with the parent of each */
    bool *sampled;         /* for each context of the profile: whether it is loaded with its samples */
    uint32_t *places;      /* scratch memory for each name, which may hold any values */
};

/* As profile_order(), with the edges and names of that part alone. */
Uint32Array *profile_part_order(const struct profile *profile, const struct profile_part *part);

/*
 * The call graph of a whole context-sensitive profile. It is built once, so that many overlapping parts of
 * the profile can be ordered without building a graph for each.
 */
struct profiled_graph *profiled_graph_new(const struct profile *profile);
void profiled_graph_free(struct profiled_graph *graph);

/* A subgraph is a set of nodes and edges, held as the nonzero words of a bit set. */
struct subgraph_word {
    uint32_t index;
    uint64_t bits;
};
DEFINE_ARRAY(Subgraph, struct subgraph_word);

/* The nodes of these contexts, and the edges that enter them. To be freed. */
Subgraph *profiled_graph_part(const struct profiled_graph *graph, const Uint32Array *contexts);

/*
 * Orders a module's `names` as profile_part_order() would, within the union of some subgraphs. `parts` must
 * cover what the module loads, which includes every sampled context of those names. A name that is in no part
 * is left out. Gives NULL if two of the names share a cycle with some other function: the weights in that
 * cycle then depend on which contexts are loaded, and a subgraph does not record that.
 */
Uint32Array *profiled_graph_order(struct profiled_graph *graph, const GPtrArray *parts,
                                  const Uint32Array *names);

#endif
