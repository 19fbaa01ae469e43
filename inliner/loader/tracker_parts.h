/* What the files of the context tracker share. */
#ifndef INLINER_LOADER_TRACKER_PARTS_H
#define INLINER_LOADER_TRACKER_PARTS_H

#include "callgraph/containers/pile.h"
#include "callgraph/graph/pools.h"

struct node {
    uint64_t location, total, head, checksum;
    uint64_t entry; /* unless `dirty` */
    uint32_t epoch;
    uint32_t name, parent;             /* The parent is NONE once it has been cut off. */
    uint32_t adopted, next, previous;  /* the children that moved in, and its place among such */
    uint32_t next_member, last_member; /* the contexts whose records it holds, itself first */
    uint32_t records;                  /* how many differ among them; NONE if not yet counted */
    uint32_t heir;                     /* the node without samples that took over its own */
    uint32_t namesake;                 /* the next in its name's `noted` list */
    bool present, moved, inlined, merged, dirty;
    bool synthetic, all_synthetic; /* its marks are void; so are those of all under it */
    bool marked;
    bool joins_base; /* pooled_base() has found it in a node that is not held back. */
};

/* A node that stands for runs of a pool. Its index is `context_count` or more. */
struct pooled_node {
    struct node node;
    struct span runs, pieces; /* in the tracker's arrays */
};

/* The nodes of a name with a pool that may hold contexts back from its own profile. */
struct noted {
    uint32_t epoch, first;
};

DEFINE_ARRAY(MergeArray, struct merge);

struct context_tracker {
    const struct profile *profile;
    const struct pools *pools; /* may be NULL */
    struct node *nodes;
    uint32_t *outermost; /* for each name: its context at the top of the profile, or NONE */
    uint32_t epoch;
    GHashTable *moved; /* the nodes that moved, by parent, location and name */
    MergeArray *pending;
    Uint32Array *children;
    Uint64Array *locations[2];
    Uint32Array members;
    struct noted *noted; /* for each name */
    struct pile pooled;  /* of struct pooled_node */
    SpanArray *runs;
    Uint32Array *pieces;
    SpanArray *held;
};

static inline bool is_pooled(const struct context_tracker *tracker, uint32_t node)
{
    return node >= tracker->profile->context_count;
}

static inline struct pooled_node *pooled_at(const struct context_tracker *tracker, uint32_t node)
{
    return pile_at(&tracker->pooled, node - tracker->profile->context_count);
}

static inline void note_node(struct context_tracker *tracker, uint32_t index, struct node *node)
{
    struct noted *noted = &tracker->noted[node->name];
    node->namesake = noted->epoch == tracker->epoch ? noted->first : NONE;
    *noted = (struct noted){tracker->epoch, index};
}

/* pooled_nodes.c: as the tracker's functions of like names. `location` may be NULL for all of them. */
uint32_t pooled_base(struct context_tracker *tracker, uint32_t name);
uint32_t pooled_child(struct context_tracker *tracker, uint32_t parent, uint64_t location, uint32_t name);
void pooled_children(struct context_tracker *tracker, uint32_t parent, const uint64_t *location,
                     Uint32Array *out);

#endif
