/*
 * Inline trees. A tree is one copy of a function's body with all that is inlined into it. It is immutable and
 * interned (see store.h), so a callee that is inlined a thousand times is held once, and its size is added up
 * once.
 *
 * A tree does not know where it hangs: the variant, and who inlined it, are on the call above it. Nor does it
 * hold the counts of its open calls, which change each time that it is copied. Those are its annotations.
 */
#ifndef INLINER_TREE_TREE_H
#define INLINER_TREE_TREE_H

#include "inliner/reason.h"
#include "inliner/tree/store.h"

/* How a body came to be inlined. A copy of its caller keeps this. */
struct provenance {
    uint32_t first_depth : 23; /* that it had when it was inlined */
    uint32_t inliner : 2;      /* an enum inliner */
    uint32_t step : 1;         /* an enum lto_step */
    uint32_t reason : 6;       /* an enum reason */
};

static inline struct provenance provenance_of(const struct tree_store *store, uint32_t depth,
                                              enum inliner inliner, enum lto_step step, enum reason reason)
{
    enum { MOST_DEPTH = (1 << 23) - 1 };
    G_STATIC_ASSERT(REASON_COUNT <= 1 << 6);
    reason = store->omits_reasons ? REASON_CHOSEN : reason;
    return (struct provenance){MIN(depth, MOST_DEPTH) & MOST_DEPTH, inliner & 3U, step & 1U, reason & 63U};
}

/* An inlined call's `count` is the one that it had when it was inlined. An open call's is in the annotations.
 */
struct tree_call {
    CALL_COPY;
    const struct tree
        *inlined;      /* or NULL; it stays if the call is folded later, as decisions point into it */
    uint32_t promoted; /* the next of the direct calls that were split off an indirect one, or NONE */
    struct provenance provenance;
};
DEFINE_ARRAY(TreeCallArray, struct tree_call);

static inline struct tree_call tree_call_of(struct call_copy copy)
{
    return (struct tree_call){.copy = copy, .promoted = NONE};
}

/*
 * The calls of a whole tree are numbered in three ways, each from 0:
 *
 *   - its open calls, in the order of FOR_EACH_TREE_CALL, going down into each call that is inlined;
 *   - its instances: the tree itself, and then those under each call in that order;
 *   - its sites: the tree's own calls, and then those under each call in that order.
 *
 * These are the first numbers at or under one call.
 */
struct tree_offsets {
    uint32_t open, instance, site;
};

struct tree {
    struct cache_subject cached; /* private to the store */
    uint32_t function;
    uint32_t call_count; /* of the function; the promotions follow those in `calls` */
    uint32_t length;     /* of `calls` */
    uint32_t open_count, instance_count, site_count;
    int64_t inlined_growth, promoted_growth; /* in IR instructions */
    uint64_t inlined_stack_bytes;
    bool counted;         /* Some open call has a count, so there are annotations. */
    bool takes_addresses; /* Its function does, or one that is inlined. */
    bool splits;          /* Its function has `split_bytes`, or one that is inlined. */
    bool infers_counts;   /* One of its own calls has a count only by inference. */
    bool may_simplify;    /* False if tree_simplify() would leave it as it is. */
    bool inlined_blocks;  /* Some inlining or promotion in it adds a basic block. It holds only if the tree is
                             `all_trivial`. */
    bool all_trivial;     /* It has no open call, and every call that is inlined in it is trivial. */
    struct tree_call calls[];
};

/* The index of each of a tree's own calls, with the promotions of an indirect call right after it. */
#define FOR_EACH_TREE_CALL(i, tree)                                                                          \
    for (uint32_t i = (tree)->length ? 0 : NONE; (i) != NONE; (i) = tree_next_call(tree, i))

static inline uint32_t tree_next_call(const struct tree *tree, uint32_t index)
{
    const struct tree_call *call = &tree->calls[index];
    if (call->promoted != NONE)
        return call->promoted;
    return call->call + 1 < tree->call_count ? call->call + 1 : NONE;
}

/* Whether nothing is inlined or promoted in it. */
static inline bool tree_is_bare(const struct tree *tree)
{
    return tree->instance_count == 1 && tree->length == tree->call_count;
}

/* Whether a copy has a basic block besides the one that it continues. */
static inline bool variant_has_blocks(const struct variant *variant)
{
    bool has = variant->exit_block;
    for (uint32_t i = 0; i < variant->step_count && !has; i++)
        has = variant->steps[i].block;
    return has;
}

/* The IR instructions that all its inlinings and promotions have added to its function. */
static inline int64_t tree_growth(const struct tree *tree)
{
    return tree->inlined_growth + tree->promoted_growth;
}

/* Shared trees take little memory, but all that walks them takes time for each site. This stops inlining that
 * runs away. */
struct size_budget {
    uint64_t sites, instances; /* of all the copies that have been made, whether or not they lasted */
    uint64_t limit;            /* for each of those */
};

static inline uint64_t size_budget_spent(const struct size_budget *budget)
{
    return MAX(budget->sites, budget->instances);
}

static inline void size_budget_add(struct size_budget *budget, uint64_t sites, uint64_t instances)
{
    budget->sites += sites;
    budget->instances += instances;
}

/* Counts one more copy, and gives whether the limit still holds. */
static inline bool size_budget_spend(struct size_budget *budget, const struct tree *copy)
{
    size_budget_add(budget, copy->site_count, copy->instance_count);
    return size_budget_spent(budget) <= budget->limit;
}

/* One for each of `calls`. */
static inline const struct tree_offsets *tree_offsets(const struct tree *tree)
{
    return (const void *)(tree->calls + tree->length);
}

/* Whether a call and all under it have dissolved into the caller, whose measured code holds them already. */
static inline bool tree_call_is_dissolved(const struct tree_call *call)
{
    return call->state == SITE_INLINED && call->trivial && call->inlined->all_trivial;
}

/*
 * No pass or estimate reads the count of a dissolved call. Most calls of a C++ program end that way, and
 * without their counts, their trees are the same in every context and under every setting.
 */
static inline void tree_call_forget_unread(struct tree_call *call)
{
    if (tree_call_is_dissolved(call))
        call->count = 0;
}

/* The one tree with these calls. */
const struct tree *tree_intern(struct tree_store *store, uint32_t function, const struct tree_call *calls,
                               uint32_t length);

/* The hottest targets of an indirect call that are not promoted yet, and their shares of its count. */
enum { VALUE_PROFILE_TARGETS = 3 };
struct value_profile {
    uint32_t names[VALUE_PROFILE_TARGETS]; /* in the profile; NONE after the last */
    float shares[VALUE_PROFILE_TARGETS];
};
DEFINE_ARRAY(ValueProfileArray, struct value_profile);

/* What the sample loader has written on an open call, as LLVM keeps it in `!prof` metadata. */
struct annotation {
    uint64_t count;                      /* It fits 32 bits. */
    const struct value_profile *targets; /* interned; NULL if there are none */
};
DEFINE_ARRAY(AnnotationArray, struct annotation);

/* A function's IR at some point of a build. Equal bodies from one store have the same two pointers. */
struct ir_body {
    const struct tree *tree;
    const struct annotation *annotations; /* one for each open call; NULL unless the tree is `counted` */
};

static inline struct annotation body_annotation(struct ir_body body, uint32_t open)
{
    return body.annotations ? body.annotations[open] : (struct annotation){0};
}

/* One copy of a function in a tree. */
struct tree_instance {
    const struct tree *tree;
    const struct tree_call *call; /* at which it is inlined; NULL for the top */
    uint32_t number;              /* among the instances of the whole tree */
};
DEFINE_ARRAY(TreeInstanceArray, struct tree_instance);

/* Fills `out` with a tree's instances breadth first, leaving out those under a folded call. */
void tree_list_instances(const struct tree *tree, bool with_dissolved, TreeInstanceArray *out);

#endif
