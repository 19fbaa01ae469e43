/* What the files of the context tracker share. */
#ifndef INLINER_LOADER_TRACKER_PARTS_H
#define INLINER_LOADER_TRACKER_PARTS_H

#include "callgraph/containers/pile.h"
#include "callgraph/graph/pools.h"

struct node {
    uint64_t location, total, head, checksum;
    uint64_t entry; /* out of date if `dirty` */
    uint32_t epoch;
    uint32_t name, parent; /* The parent is NONE once it has been cut off. */
    /* A list of the children that were moved here: its head, and this node's links in its parent's list. */
    uint32_t adopted, next, previous;
    uint32_t next_member, last_member; /* a list of the contexts that are merged in this node, itself first */
    /* The number of distinct locations among the members' records; NONE if not yet counted. */
    uint32_t records;
    uint32_t heir;     /* the node that had no samples until this one merged into it, or NONE */
    uint32_t namesake; /* the next in its name's `noted` list */
    bool present, moved, inlined, merged, dirty;
    /* Merging has cancelled the pre-inliner's mark on this node, or on its whole subtree. */
    bool synthetic, all_synthetic;
    bool marked;
    bool joins_base; /* pooled_base() has found that this context belongs to the base profile. */
};

/* A node that stands for runs of a pool. Its index is `context_count` or more. */
struct pooled_node {
    struct node node;
    struct span runs, pieces; /* in the tracker's arrays */
};

/* For a name with a pool: the list of nodes whose contexts may have to stay out of its base profile. */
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

/* Implements tracker_base() for a name that has a pool. */
uint32_t pooled_base(struct context_tracker *tracker, uint32_t name);
/* Implements tracker_child() for a pooled parent. */
uint32_t pooled_child(struct context_tracker *tracker, uint32_t parent, uint64_t location, uint32_t name);
/* Appends a pooled parent's children at one location, or all of them if `location` is NULL. */
void pooled_children(struct context_tracker *tracker, uint32_t parent, const uint64_t *location,
                     Uint32Array *out);

#endif
