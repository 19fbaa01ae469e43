/*
 * Counts for the blocks that a profile has no record of, as when the profiled binary had optimised them away.
 * LLVM finds a flow that fits the other blocks, and spreads it evenly where they leave a choice (profi, in
 * SampleProfileInference.cpp). Iterative proportional fitting gives much the same flow, in linear time.
 */
#ifndef CALLGRAPH_GRAPH_INFERENCE_H
#define CALLGRAPH_GRAPH_INFERENCE_H

#include "callgraph/graph/graph.h"

/*
 * In every context, a block without a record is taken to run `share` times as often as its `source`, a block
 * with a record that leads to it.
 */
struct inferred_block {
    uint32_t source; /* NONE for a block that has a record, or that none with a record leads to */
    double share;
};

/*
 * Infers each block of the function with this name, from all its contexts together. To be freed; NULL if
 * every call's block has a record.
 */
struct inferred_block *graph_infer_blocks(const struct graph *graph, uint32_t name);

#endif
