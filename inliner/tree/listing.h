/*
 * The open calls of a tree as a flat list, which is how the passes look at a function. Most of a C++
 * function's tree is copies that hold no open call, and a listing never goes into those.
 */
#ifndef INLINER_TREE_LISTING_H
#define INLINER_TREE_LISTING_H

#include "inliner/tree/tree.h"

/* An instance that has open calls at or under it. */
struct listed_frame {
    const struct tree *tree;
    double frequency;     /* LLVM's guess of how often it runs for each entry to the top */
    uint32_t parent;      /* an earlier frame; NONE for the top */
    uint32_t parent_call; /* its index in the parent's `calls` */
    uint32_t first_open, depth;
};

struct listed_call {
    const struct tree_call *call;
    uint32_t frame;
    float frequency; /* for each entry to its frame */
};

/* A use of a function or a variable. The flags repeat what a pass would otherwise seek in the tree. */
struct edge {
    uint32_t target; /* NONE for an indirect call */
    uint32_t call;   /* among the user's open calls; NONE if it only takes the address */
    bool counted, aliased;
    bool always; /* Its callee must be inlined. */
};
DEFINE_ARRAY(EdgeArray, struct edge);

struct listing {
    const struct listed_frame *frames; /* The first is the tree itself. */
    const struct listed_call *calls;   /* as many as the tree has open calls */
    uint32_t frame_count, edge_count;
    uint32_t self_calls; /* open calls to the tree's own function */
    struct edge edges[]; /* its calls in order, and then the addresses that its instances take */
};

const struct listing *tree_listing(struct tree_store *store, const struct tree *tree);

/* The index of a listed call in its frame's `calls`. */
static inline uint32_t listed_index(const struct listing *listing, uint32_t open)
{
    return (uint32_t)(listing->calls[open].call - listing->frames[listing->calls[open].frame].tree->calls);
}

/* LLVM's guess of how often an open call runs for each entry to the top. */
static inline double listed_frequency(const struct listing *listing, uint32_t open)
{
    return listing->frames[listing->calls[open].frame].frequency * listing->calls[open].frequency;
}

/*
 * Makes a tree that differs from a listed one in some open calls, by path copying: only the instances that
 * hold those calls, and the ones above them, are made anew. A store has one edit under way at a time.
 */
struct tree_edit {
    struct tree_store *store;
    const struct listing *listing;
    bool started; /* private */
};

/* The call to change. The pointer lasts until the next of these calls. */
struct tree_call *tree_edit_call(struct tree_edit *edit, uint32_t open);

const struct tree *tree_edit_finish(struct tree_edit *edit);

#endif
