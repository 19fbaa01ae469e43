/* The operations that make one tree out of another, all the way down. Each is memoised for every subtree. */
#ifndef INLINER_TREE_REWRITE_H
#define INLINER_TREE_REWRITE_H

#include "inliner/tree/listing.h"

struct rewritten {
    const struct tree *tree;
    /* For each of its open calls, the source's open call that it came from, or NONE. NULL if each has kept
     * its number. */
    const uint32_t *origins;
    const struct listing *listing; /* of `tree`; NULL until rewritten_listing() is asked for it */
};

static inline uint32_t rewritten_origin(const struct rewritten *rewritten, uint32_t open)
{
    return rewritten->origins ? rewritten->origins[open] : open;
}

static inline const struct listing *rewritten_listing(struct tree_store *store, struct rewritten *rewritten)
{
    if (!rewritten->listing)
        rewritten->listing = tree_listing(store, rewritten->tree);
    return rewritten->listing;
}

/*
 * What inlining `source` at a call puts there (CloneAndPruneFunctionInto, LLVM 19). The call's constants
 * reach all the way down: each call gets the variant that it has in the new place, and what folds away is
 * left out.
 */
struct rewritten *tree_copy_at(struct tree_store *store, const struct tree *source,
                               const struct call_copy *call);

/* A function's own body, with what is inlined in `source`. With NULL, nothing is inlined. */
struct rewritten *tree_copy_root(struct tree_store *store, const struct tree *source, uint32_t function);

/* How much of a policy's plan the compile step of one module can follow. */
struct plan_reach {
    uint32_t module;        /* NONE if it has every body that the plan inlines */
    const uint32_t *places; /* otherwise, for each function: NONE unless the module defines it */
    bool promotes;          /* ThinLTO's compile step does not. */
};

/* Like tree_copy_root(), for a source that was frozen from a policy's plan. */
struct rewritten *tree_copy_planned(struct tree_store *store, const struct tree *source, uint32_t function,
                                    const struct plan_reach *reach);

/* A function's own body without the calls that LLVM's simplification between inlinings removes. */
struct rewritten *tree_simplify(struct tree_store *store, const struct tree *source);

/* The annotation of one open call of a rewritten tree, whose listing has been asked for. */
static inline struct annotation rewritten_annotation(const struct rewritten *rewritten, struct ir_body source,
                                                     uint32_t open)
{
    uint32_t origin = rewritten_origin(rewritten, open);
    /* A call that was inlined in the source, and cannot be here, has brought its count along in the tree. */
    return origin == NONE ? (struct annotation){rewritten->listing->calls[open].call->count, NULL}
                          : body_annotation(source, origin);
}

/* A rewritten tree with the annotations of its source. */
struct ir_body rewritten_body(struct tree_store *store, struct rewritten *rewritten, struct ir_body source);

#endif
