/*
 * The profile as LLVM's loader sees it while it works through one module. Contexts that are not inlined
 * merge into their function's own profile, so what a function finds depends on what came before it.
 * The overlay holds only what has changed; a node has the index of the context that it started as.
 */
#ifndef INLINER_OVERLAY_H
#define INLINER_OVERLAY_H

#include "callgraph/profile/profile.h"

struct overlay;

/* What a node holds after merging. */
struct samples {
    uint64_t total, head;
    uint32_t name;
    bool present; /* False for a frame that has no samples of its own. */
    bool marked;  /* by the pre-inliner, and not merged since */
};

struct overlay *overlay_new(const struct profile *profile);
void overlay_free(struct overlay *overlay);

/* Goes back to the profile as it was loaded, in constant time. */
void overlay_reset(struct overlay *overlay);

/* A function's own profile, or NONE. In a context-sensitive profile, this merges its contexts first. */
uint32_t overlay_base(struct overlay *overlay, uint32_t name);

/* NONE if there is none, or if `parent` or `name` is NONE. */
uint32_t overlay_child(struct overlay *overlay, uint32_t parent, uint64_t location, uint32_t name);

/* Appends, as uint32_t, every child, or only those with samples at one location. */
void overlay_children(struct overlay *overlay, uint32_t parent, GArray *out);
void overlay_children_at(struct overlay *overlay, uint32_t parent, uint64_t location, GArray *out);

struct samples overlay_samples(struct overlay *overlay, uint32_t node);
/* LLVM's estimate of how often it was entered. */
uint64_t overlay_entry(struct overlay *overlay, uint32_t node);
uint32_t overlay_record_count(struct overlay *overlay, uint32_t node);
/* The count of one call target or, with NONE, of all at that location. */
uint64_t overlay_target_count(struct overlay *overlay, uint32_t node, uint64_t location, uint32_t name);

/* An inlined context stays where it is. */
void overlay_mark_inlined(struct overlay *overlay, uint32_t node);

/* Merges an inlinee of a nested profile into the top-level profile of `name`. */
void overlay_merge_inlinee(struct overlay *overlay, uint32_t node, uint32_t name);

#endif
