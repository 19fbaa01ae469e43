/* The cache is a hash table with linear probing, and a short list on each tree. Its entries lie in an arena.
 */
#include "inliner/tree/store.h"

#include <sys/mman.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { CHUNK_BYTES = 1 << 16, HUGE_PAGE_BYTES = 1 << 21, FIRST_SLOTS = 1 << 8, MOST_LISTED = 6 };

/* Lookups go all over a large store, and with small pages most of their time is spent on translating
 * addresses. */
static void *allocate_block(size_t size)
{
    void *block = NULL;
    if (size < HUGE_PAGE_BYTES || posix_memalign(&block, HUGE_PAGE_BYTES, size))
        return g_malloc(size);
    madvise(block, size, MADV_HUGEPAGE);
    return block;
}

/* Its value follows it. */
struct cache_entry {
    struct cache_key key;
    struct cache_entry *next; /* in its subject's list */
};

struct cache_slot {
    uint64_t hash;
    struct cache_entry *entry; /* NULL if the slot is free */
};

struct tree_store *store_new(const struct graph *graph, enum plan_scope scope)
{
    struct tree_store *store = g_new(struct tree_store, 1);
    *store = (struct tree_store){graph, scope, .chunks = g_ptr_array_new_with_free_func(g_free),
                                 .huge_chunks = g_ptr_array_new_with_free_func(g_free)};
    store_empty(store);
    return store;
}

void store_empty(struct tree_store *store)
{
    g_free(store->slots);
    store->slots = g_new0(struct cache_slot, FIRST_SLOTS);
    store->mask = FIRST_SLOTS - 1;
    store->used = 0;
    store->bytes = 0;
    memset((void *)store->tables, 0, sizeof store->tables);
    g_ptr_array_set_size(store->chunks, 0);
    store->huge_used = 0;
    store->free_start = store->free_end = NULL;
}

void store_free(struct tree_store *store)
{
    if (!store)
        return;
    for (int user = 0; user < SCRATCH_USERS; user++) {
        struct any_array *arrays = store->scratch[user].arrays;
        for (size_t i = 0; i < store->scratch[user].size / sizeof *arrays; i++)
            array_clear(&arrays[i]);
        g_free(arrays);
    }
    g_ptr_array_unref(store->chunks);
    g_ptr_array_unref(store->huge_chunks);
    g_free(store->slots);
    g_free(store);
}

void *store_scratch(struct tree_store *store, enum scratch_user user, size_t size)
{
    if (G_UNLIKELY(!store->scratch[user].arrays)) {
        store->scratch[user].arrays = g_malloc0(size);
        store->scratch[user].size = size;
    }
    return store->scratch[user].arrays;
}

static void *add_chunk(struct tree_store *store, size_t size)
{
    GPtrArray *chunks = size == HUGE_PAGE_BYTES ? store->huge_chunks : store->chunks;
    guint index = size == HUGE_PAGE_BYTES ? store->huge_used++ : chunks->len;
    if (index == chunks->len)
        g_ptr_array_add(chunks, allocate_block(size));
    store->bytes += size;
    return chunks->pdata[index];
}

void *store_allocate(struct tree_store *store, size_t size)
{
    size = (size + sizeof(void *) - 1) & ~(sizeof(void *) - 1);
    if (size > CHUNK_BYTES / 8)
        return add_chunk(store, size);
    if (!store->free_start || size > (size_t)(store->free_end - store->free_start)) {
        size_t chunk = store->bytes < 4 * (size_t)HUGE_PAGE_BYTES ? CHUNK_BYTES : HUGE_PAGE_BYTES;
        store->free_start = add_chunk(store, chunk);
        store->free_end = store->free_start + chunk;
    }
    store->free_start += size;
    return store->free_start - size;
}

void *store_table(struct tree_store *store, enum store_table table, size_t count, size_t size)
{
    size *= count + 1;
    if (G_UNLIKELY(!store->tables[table]))
        store->tables[table] = memset(store_allocate(store, size), 0, size);
    return store->tables[table];
}

void *store_copy(struct tree_store *store, const void *bytes, size_t size)
{
    return size ? memcpy(store_allocate(store, size), bytes, size) : NULL;
}

/* The subject whose list a key belongs in, unless that is full; or NULL. */
static struct cache_subject *own_subject(const struct tree_store *store, const struct cache_key *key)
{
    struct cache_subject *subject = (void *)key->subject;
    return subject && subject->owner == store ? subject : NULL;
}

void *store_find(const struct tree_store *store, const struct cache_key *key)
{
    const struct cache_subject *subject = own_subject(store, key);
    int listed = 0;
    for (struct cache_entry *entry = subject ? subject->entries : NULL; entry; entry = entry->next, listed++)
        if (!memcmp(&entry->key, key, sizeof *key))
            return entry + 1;
    if (subject && listed < MOST_LISTED)
        return NULL;
    uint64_t hash = XXH3_64bits(key, sizeof *key);
    for (uint32_t i = (uint32_t)hash & store->mask; store->slots[i].entry; i = (i + 1) & store->mask)
        if (store->slots[i].hash == hash && !memcmp(&store->slots[i].entry->key, key, sizeof *key))
            return store->slots[i].entry + 1;
    return NULL;
}

static void put(struct tree_store *store, struct cache_slot slot)
{
    uint32_t i = (uint32_t)slot.hash & store->mask;
    while (store->slots[i].entry)
        i = (i + 1) & store->mask;
    store->slots[i] = slot;
}

static void double_slots(struct tree_store *store)
{
    g_autofree struct cache_slot *before = store->slots;
    size_t count = (size_t)store->mask + 1;
    store->slots = memset(allocate_block(2 * count * sizeof *before), 0, 2 * count * sizeof *before);
    store->mask = (uint32_t)((2 * count) - 1);
    store->bytes += count * sizeof *before;
    for (size_t i = 0; i < count; i++)
        if (before[i].entry)
            put(store, before[i]);
}

void *store_add(struct tree_store *store, const struct cache_key *key, size_t size)
{
    struct cache_entry *entry = store_allocate(store, sizeof *entry + size);
    *entry = (struct cache_entry){*key, NULL};
    struct cache_subject *subject = own_subject(store, key);
    struct cache_entry **end = subject ? &subject->entries : NULL;
    for (int listed = 0; end && listed < MOST_LISTED; listed++, end = &(*end)->next) {
        if (!*end) {
            *end = entry;
            return entry + 1;
        }
    }
    if (++store->used > store->mask / 3 * 2)
        double_slots(store);
    put(store, (struct cache_slot){XXH3_64bits(key, sizeof *key), entry});
    return entry + 1;
}

const void *store_intern(struct tree_store *store, const void *bytes, size_t size)
{
    struct cache_key key = {
        .detail = XXH3_64bits(bytes, size), .function = (uint32_t)size, .kind = CACHED_BYTES};
    /* `flags` tells apart contents whose hashes collide. */
    for (const void *found = NULL; (found = store_find(store, &key)); key.flags++)
        if (!memcmp(found, bytes, size))
            return found;
    return memcpy(store_add(store, &key, size), bytes, size);
}
