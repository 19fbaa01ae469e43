/*
 * The profile as LLVM's sample loader sees it while it works through one module (SampleContextTracker). A
 * context that is not inlined is merged into its function's base profile, so the samples that a function gets
 * depend on the functions before it.
 *
 * The tracker stores only the differences from the loaded profile. A node has the index of the context that
 * it started as.
 */
#ifndef INLINER_LOADER_CONTEXT_TRACKER_H
#define INLINER_LOADER_CONTEXT_TRACKER_H

#include "callgraph/profile/profile.h"

struct context_tracker;
struct pools;

/* What a node holds after merging. */
struct samples {
    uint64_t total, head;
    uint32_t name;
    bool present; /* False for a frame that has no samples of its own. */
    bool marked;  /* by the pre-inliner, and not merged since */
};

struct context_tracker *tracker_new(const struct profile *profile);
void tracker_free(struct context_tracker *tracker);

/*
 * Undoes all merging, in constant time. `pools` makes merging faster, and may be NULL. With pools, callers
 * must be visited before their callees, and the pre-inliner's marks are lost.
 */
void tracker_reset(struct context_tracker *tracker, const struct pools *pools);

/*
 * Returns a function's base profile, or NONE. In a context-sensitive profile, it first merges in the
 * function's contexts that were not inlined.
 */
uint32_t tracker_base(struct context_tracker *tracker, uint32_t name);

/* NONE if there is none, or if `parent` or `name` is NONE. */
uint32_t tracker_child(struct context_tracker *tracker, uint32_t parent, uint64_t location, uint32_t name);

/* Appends every child of a node. */
void tracker_children(struct context_tracker *tracker, uint32_t parent, Uint32Array *out);
/* Appends the children at one location that have samples. */
void tracker_children_at(struct context_tracker *tracker, uint32_t parent, uint64_t location,
                         Uint32Array *out);

struct samples tracker_samples(struct context_tracker *tracker, uint32_t node);
/* LLVM's estimate of how often it was entered. */
uint64_t tracker_entry(struct context_tracker *tracker, uint32_t node);
uint32_t tracker_record_count(struct context_tracker *tracker, uint32_t node);
/* The count of one call target or, with NONE, of all at that location. */
uint64_t tracker_target_count(struct context_tracker *tracker, uint32_t node, uint64_t location,
                              uint32_t name);

/*
 * Returns the contexts that are merged in a node. The list ends with NONE, and is valid until the tracker is
 * next used.
 */
const uint32_t *tracker_members(struct context_tracker *tracker, uint32_t node);
/*
 * Returns pieces whose samples add up to the node's. A piece is a context or a pre-summed block (pools.h), so
 * there may be far fewer than members. The list ends with NONE, and is valid until the tracker is next used.
 */
const uint32_t *tracker_pieces(struct context_tracker *tracker, uint32_t node);

/* Marks a context as inlined, so that it is not merged into its function's base profile. */
void tracker_mark_inlined(struct context_tracker *tracker, uint32_t node);

/* Merges an inlinee of a nested profile into the top-level profile of `name`. */
void tracker_merge_inlinee(struct context_tracker *tracker, uint32_t node, uint32_t name);

#endif
