/* The order in which LLVM visits functions: callers first, by the call graph that the profile shows. */
#ifndef CALLGRAPH_GRAPH_TOP_DOWN_H
#define CALLGRAPH_GRAPH_TOP_DOWN_H

#include "callgraph/profile/profile.h"

/*
 * The profile's names, top-down (ProfiledCallGraph and scc_member_iterator, LLVM 19).
 * `contexts` lists, as uint32_t, the part of the trie to take edges from; NULL is all of it.
 * `sampled` says which of them were loaded with their samples, and is NULL for all.
 * Edges lighter than `least_weight` are left out.
 */
Uint32Array *profile_order(const struct profile *profile, const Uint32Array *contexts, const bool *sampled,
                           uint64_t least_weight);

#endif
