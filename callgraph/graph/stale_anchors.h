/*
 * The anchors of LLVM's stale profile matching: the calls by which a function is aligned with an older
 * profile of it. Unlike those of graph.h, they are listed for the profile as well as for the function.
 */
#ifndef CALLGRAPH_GRAPH_STALE_ANCHORS_H
#define CALLGRAPH_GRAPH_STALE_ANCHORS_H

#include "callgraph/graph/graph.h"

/* In place of a name: a call through a pointer, or a place where the profile has several callees. */
#define ANY_CALLEE (NONE - 1)

struct stale_anchor {
    uint64_t location;
    uint32_t name;   /* NONE for a callee that the profile lacks */
    uint32_t callee; /* in the program; NONE if unknown */
    uint64_t count;  /* in the profile */
};
DEFINE_ARRAY(StaleAnchorArray, struct stale_anchor);

/* Each list is sorted by location, and has one anchor for each location. */
struct stale_anchors {
    StaleAnchorArray *calls;
    StaleAnchorArray *all; /* the calls, and also the function's block probes or the profile's records */
};

struct stale_anchors stale_anchors_of_function(const struct graph *graph, uint32_t function);

/*
 * The anchors in all the contexts of a name that the compiler loads for a module. Both lists are NULL if it
 * loads none.
 */
struct stale_anchors stale_anchors_of_profile(const struct graph *graph, uint32_t name, uint32_t module);

void stale_anchors_clear(struct stale_anchors *anchors);
typedef struct stale_anchors StaleAnchors;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StaleAnchors, stale_anchors_clear)

/* The index of the anchor at a location, or NONE. */
uint32_t stale_anchors_find(const StaleAnchorArray *list, uint64_t location);

#endif
