/* What the files of the context tracker share. */
#ifndef INLINER_LOADER_TRACKER_PARTS_H
#define INLINER_LOADER_TRACKER_PARTS_H

#include "callgraph/containers/pile.h"
#include "callgraph/graph/pools.h"

struct node {
    uint64_t location, total, head, checksum;
    uint64_t entry;   /* out of date if `dirty` */
    uint64_t history; /* a hash of the changes to its members and children; 0 if there are none */
    uint32_t epoch;
    uint32_t name, parent; /* The parent is NONE once it has been cut off. */
    /* A list of the children that were moved here: its head, and this node's links in its parent's list. */
    uint32_t adopted, next, previous;
    uint32_t next_member, last_member; /* a list of the contexts that are merged in this node, itself first */
    /* The number of distinct locations among the members' records; NONE if not yet counted. */
    uint32_t records;
    uint32_t heir;     /* the node that had no samples until this one merged into it, or NONE */
    uint32_t namesake; /* the next in its name's `noted` list */
    bool present : 1, moved : 1, inlined : 1, merged : 1, dirty : 1;
    /* Merging has cancelled the pre-inliner's mark on this node, or on its whole subtree. */
    bool synthetic : 1, all_synthetic : 1;
    bool marked : 1;
    bool joins_base : 1; /* pooled_base() has found that this context belongs to the base profile. */
    bool logged : 1, logged_inlined : 1; /* It is in the present log, and has been marked as inlined since. */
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
    struct tracker_log *log; /* may be NULL */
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

/* Gives a context its node for the present module. */
void load_node(struct context_tracker *tracker, uint32_t index);

/* tracker_log.c: each needs a `log`. */
void log_node(struct context_tracker *tracker, uint32_t index);
void log_inlined(struct context_tracker *tracker, uint32_t index);
void log_merge(struct context_tracker *tracker, uint32_t node, uint32_t name);

static inline struct node *tracker_node(struct context_tracker *tracker, uint32_t index)
{
    if (is_pooled(tracker, index))
        return &pooled_at(tracker, index)->node;
    if (tracker->nodes[index].epoch != tracker->epoch)
        load_node(tracker, index);
    if (tracker->log && !tracker->nodes[index].logged)
        log_node(tracker, index);
    return &tracker->nodes[index];
}

/* Marks a run of a name's pool as inlined. */
void pooled_mark_run(struct context_tracker *tracker, uint32_t name, struct span run);
/* Implements tracker_base() for a name that has a pool. */
uint32_t pooled_base(struct context_tracker *tracker, uint32_t name);
/* Implements tracker_child() for a pooled parent. */
uint32_t pooled_child(struct context_tracker *tracker, uint32_t parent, uint64_t location, uint32_t name);
/* Appends a pooled parent's children at one location, or all of them if `location` is NULL. */
void pooled_children(struct context_tracker *tracker, uint32_t parent, const uint64_t *location,
                     Uint32Array *out);

#endif
