/*
 * The longest common subsequence, by Myers's greedy O(ND) algorithm. Among equally long ones, it picks the
 * one that LLVM's stale profile matching does.
 */
#ifndef CALLGRAPH_GRAPH_SEQUENCE_H
#define CALLGRAPH_GRAPH_SEQUENCE_H

#include "callgraph/support/base.h"

/* Memory grows with the square of the number of elements that have no partner. */
enum { SEQUENCE_MOST_EDITS = 10000 };

typedef bool sequence_equal(uint32_t left, uint32_t right, void *data);

/*
 * For each element on the left, its partner on the right or NONE. To be freed; NULL if that takes more than
 * SEQUENCE_MOST_EDITS edits.
 */
uint32_t *sequence_match(uint32_t left_count, uint32_t right_count, sequence_equal *equal, void *data);

#endif
