/* The strongly connected components of a directed graph, by Tarjan's method. */
#ifndef CALLGRAPH_SUPPORT_COMPONENTS_H
#define CALLGRAPH_SUPPORT_COMPONENTS_H

#include "callgraph/support/base.h"

struct digraph {
    uint32_t node_count;
    /* The end of a node's `edge`th edge; NONE after its last. */
    uint32_t (*follow)(void *data, uint32_t node, uint32_t edge);
    /*
     * Is called for each component, after all those that it reaches. The member that was discovered last
     * comes first, and it may reorder them.
     */
    void (*complete)(void *data, Uint32Array *members);
    void *data;
};

/* Start nodes and edges are taken in the order of their numbers. */
void components_visit(const struct digraph *graph);

/*
 * Visits only what some start nodes reach. `next_start` gives the first of them that is at least `from`, or
 * NONE to end the search.
 */
void components_visit_from(const struct digraph *graph, uint32_t (*next_start)(void *data, uint32_t from));

#endif
