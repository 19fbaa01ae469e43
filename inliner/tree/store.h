/*
 * The memory of the inline trees, and the cache of all that has been worked out about them.
 *
 * Trees are hash-consed: equal trees are one tree, so a pointer stands for its whole contents. An operation
 * on a tree is therefore memoised under a cache key of that pointer and its other arguments, and its result
 * holds for every later setting. Nothing is freed until the whole store is emptied.
 *
 * A store belongs to one thread. What it holds never changes, so other threads may read that and build on it.
 */
#ifndef INLINER_TREE_STORE_H
#define INLINER_TREE_STORE_H

#include "inliner/tree/call.h"

enum cached {
    CACHED_TREE,
    CACHED_BYTES,
    CACHED_COPY,
    CACHED_PLANNED_COPY,
    CACHED_SIMPLIFIED,
    CACHED_PROMOTED,
    CACHED_LISTING,
    CACHED_TALLY,
    CACHED_DEAD_ENDS,
    CACHED_VISITS,
    CACHED_LOADER_TRACES,
    CACHED_CODE,
};

/*
 * The start of a tree. The first few results about a tree are kept in a list on it, which is nearly always in
 * the processor's cache already, whereas a slot of the large table seldom is. Only the owner uses that list.
 */
struct cache_subject {
    const struct tree_store *owner;
    struct cache_entry *entries;
};

/* An operation with its arguments. Those that it does not have are zero. */
struct cache_key {
    const void *subject; /* a tree, or NULL */
    uint64_t detail;
    uint32_t function, module;
    uint32_t flags;
    enum cached kind;
};

/* Memory that an operation reuses, and that it allocates when it first runs. */
enum scratch_user { SCRATCH_REWRITE, SCRATCH_LISTING, SCRATCH_TALLY, SCRATCH_FREEZE, SCRATCH_USERS };

/*
 * Tables with the latest result for each function or context. Most are the same from one run to the next, and
 * a pass over such a table is far faster than a look-up for each.
 */
enum store_table { TABLE_PLANNED, TABLE_INPUTS, TABLE_VISITS, TABLE_ROUTES, TABLE_CODE, STORE_TABLES };

struct tree_store {
    const struct graph *graph;
    enum plan_scope scope;
    bool omits_reasons; /* New trees do not say why a call was inlined, so that more of them are equal. */
    size_t bytes;       /* that it holds, apart from scratch memory */

    /* The rest is private. */
    struct cache_slot *slots;
    uint32_t mask, used;
    GPtrArray *chunks;
    GPtrArray *huge_chunks; /* They are used again after store_empty(), as new pages are slow to come by. */
    uint32_t huge_used;
    char *free_start, *free_end;
    void *tables[STORE_TABLES];
    struct {
        void *arrays;
        size_t size;
    } scratch[SCRATCH_USERS];
};

struct tree_store *store_new(const struct graph *graph, enum plan_scope scope);
void store_empty(struct tree_store *store);
void store_free(struct tree_store *store);

/* The value that is cached under a key, or NULL. */
void *store_find(const struct tree_store *store, const struct cache_key *key);

/* Makes room for the value of a key that store_find() has not found, and gives it for the caller to fill. */
void *store_add(struct tree_store *store, const struct cache_key *key, size_t size);

/* Memory that lasts as long as the cache's values do. */
void *store_allocate(struct tree_store *store, size_t size);

/* A copy in such memory. */
void *store_copy(struct tree_store *store, const void *bytes, size_t size);

/* Turns a copy of an array (containers/array.h) into one whose elements are in the store, and must not
 * change. */
#define STORE_ELEMENTS(store, array)                                                                         \
    (array)->at = store_copy(store, (array)->at, (array)->len * sizeof *(array)->at)

/* Like store_copy(), but equal bytes give the same pointer. */
const void *store_intern(struct tree_store *store, const void *bytes, size_t size);

/* Its `count` elements, of `size` bytes, are all zero at first and whenever the store has been emptied. */
void *store_table(struct tree_store *store, enum store_table table, size_t count, size_t size);

/* `size` is that of a struct which holds nothing but arrays. They start empty. */
void *store_scratch(struct tree_store *store, enum scratch_user user, size_t size);

#endif
