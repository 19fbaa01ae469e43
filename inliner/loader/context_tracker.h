/*
 * The profile as LLVM's loader sees it while it works through one module. Contexts that are not inlined
 * merge into their function's own profile, so what a function finds depends on what came before it.
 * The context tracker holds only what has changed; a node has the index of the context that it started as.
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

/* Goes back to the profile as it was loaded, in constant time. Pools, which may be NULL, make merging faster.
 * With them, callers must be taken before their callees, and the pre-inliner's marks are not kept. */
void tracker_reset(struct context_tracker *tracker, const struct pools *pools);

/* A function's own profile, or NONE. In a context-sensitive profile, this merges its contexts first. */
uint32_t tracker_base(struct context_tracker *tracker, uint32_t name);

/* NONE if there is none, or if `parent` or `name` is NONE. */
uint32_t tracker_child(struct context_tracker *tracker, uint32_t parent, uint64_t location, uint32_t name);

/* Appends, as uint32_t, every child, or only those with samples at one location. */
void tracker_children(struct context_tracker *tracker, uint32_t parent, Uint32Array *out);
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
 * Both give what a node holds, ended by NONE and valid until the tracker is next used: its contexts, or
 * pieces that add up to the same. Those are contexts and the blocks of pools.h.
 */
const uint32_t *tracker_members(struct context_tracker *tracker, uint32_t node);
const uint32_t *tracker_pieces(struct context_tracker *tracker, uint32_t node);

/* An inlined context stays where it is. */
void tracker_mark_inlined(struct context_tracker *tracker, uint32_t node);

/* Merges an inlinee of a nested profile into the top-level profile of `name`. */
void tracker_merge_inlinee(struct context_tracker *tracker, uint32_t node, uint32_t name);

#endif
