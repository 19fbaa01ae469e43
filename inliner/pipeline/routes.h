/*
 * Where the flows of a context go in one tree. Finding that is most of the work of running a profile through
 * a binary, and few trees change between runs. So a router can keep each context's last route.
 */
#ifndef INLINER_PIPELINE_ROUTES_H
#define INLINER_PIPELINE_ROUTES_H

#include "inliner/tree/tree.h"

/* Where one flow of a context goes in a tree. */
struct passage {
    double weight;
    const struct tree *inlined;    /* the copy that it enters, or NULL */
    uint32_t instance, first_site; /* of that copy, in the tree */
    uint32_t name, child;          /* as in the flow */
    uint32_t call;                 /* in the tree's own calls, or NONE */
    uint32_t scope;                /* as in a struct flow_target */
    uint32_t callee;               /* of that call, or else the function of the flow's name; may be NONE */
    bool open, trivial, indirect;  /* of that call */
    bool reentered;                /* A recursion is compressed into its child. */
};

/* A context in one tree. */
struct route {
    const struct tree *tree;
    uint32_t scope, flow_count;
    struct context_counts counts;
    bool outside; /* The facts have no body for the context's function. */
    struct passage passages[];
};

struct router {
    const struct graph *graph;
    struct tree_store *store; /* NULL if no route is kept */
    struct route **kept;      /* for each context: its last, or NULL */
    struct route *spare;      /* for when none is kept, */
    uint32_t spare_flows;     /* with room for so many */
};

/* A store must always be given the same graph. */
struct router router_start(const struct graph *graph, struct tree_store *store);
void router_clear(struct router *router);

/* `tree` may be NULL, and `scope` is as for flow_target(). The route lasts until the next is asked for. */
const struct route *router_route(struct router *router, uint32_t context, const struct tree *tree,
                                 uint32_t scope);

#endif
