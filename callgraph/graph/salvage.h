/*
 * Fits a profile to source that has changed since, as -salvage-stale-profile and -salvage-unused-profile do.
 */
#ifndef CALLGRAPH_GRAPH_SALVAGE_H
#define CALLGRAPH_GRAPH_SALVAGE_H

#include "callgraph/graph/graph.h"

/* Once names are matched: fills in `moved` and `salvage`, and gives renamed functions their old names. */
void graph_salvage(struct graph *graph, struct salvage_options options);

/* The first module that LLVM refuses to compile, as most of its hot functions have changed; or NONE. */
uint32_t graph_rejecting_module(const struct graph *graph, const struct summary *summary);

#endif
