/*
 * Precomputed sums over ranges of contexts, so that a function which many modules define need not have its
 * contexts merged one by one in each of them. A name's sums are its pool.
 *
 * A name's contexts are sorted by their frames, read from the innermost, as in a suffix array. A context's
 * index in that order is its place, and a range of places is a run. The contexts that end in the same frames
 * form a run, and so do the children that a run has at one call.
 *
 * As in a segment tree, every 8 places, every 64 and so on are summed into a block. A piece is a single
 * context or a block, and a run of any length is covered by a few pieces.
 *
 * Merging is plain addition only if every context has samples and the same checksum, and no recursion brings
 * a context back into one above it. A name has a pool only if that holds for it and for all that it calls.
 */
#ifndef CALLGRAPH_GRAPH_POOLS_H
#define CALLGRAPH_GRAPH_POOLS_H

#include "callgraph/graph/graph.h"

enum { BLOCK_BITS = 3, BLOCK_PIECES = 1 << BLOCK_BITS };

/* The contexts that a name's contexts have at one location for one callee. */
struct pool_call {
    uint64_t location;
    uint32_t name;
    struct span places;
};

struct pool {
    bool exists;
    uint32_t first_block;
    struct span calls; /* sorted by location and name */
};

/* Block i is piece `context_count + i`. Under that number, the graph has its flows and counts as well. */
struct pool_block {
    uint64_t total, head;
    struct span records;
};

/* A name's places are the span that it has in the profile's `contexts_by_name`. */
struct pools {
    const struct profile *profile;
    struct pool *of_name;
    uint32_t *contexts, *parents; /* for each place: its context, and the place of that one's parent */
    uint32_t *places;             /* for each context */
    struct pool_call *calls;
    struct pool_block *blocks;
    struct record *records; /* of the blocks, without targets */
};

/* The index of a name's first call that does not sort before this location and callee. */
uint32_t pools_seek_call(const struct pools *pools, uint32_t name, uint64_t location, uint32_t callee);

/*
 * `parents` is a span of `runs`, in ascending order. Appends to `runs` the runs of their children at one
 * call.
 */
void pools_follow(const struct pools *pools, const struct pool_call *call, SpanArray *runs,
                  struct span parents);
/* Appends the pieces that make up a run of a name's places. */
void pools_list_pieces(const struct pools *pools, uint32_t name, struct span run, Uint32Array *out);

/* What a context or a block holds. `pools` may be NULL for a context. */
struct piece {
    uint64_t total, head;
    const struct record *records;
    uint32_t record_count;
};

static inline struct piece piece_of(const struct profile *profile, const struct pools *pools, uint32_t index)
{
    if (index < profile->context_count) {
        const struct context *context = &profile->contexts[index];
        return (struct piece){context->total, context->head, &profile->records[context->records.first],
                              context->records.count};
    }
    const struct pool_block *block = &pools->blocks[index - profile->context_count];
    return (struct piece){block->total, block->head, &pools->records[block->records.first],
                          block->records.count};
}

#endif
