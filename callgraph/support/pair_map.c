#include "callgraph/support/pair_map.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct pair {
    uint64_t first, second;
};

static guint hash_pair(const void *pair)
{
    return (guint)XXH3_64bits(pair, sizeof(struct pair));
}

static gboolean same_pair(const void *a, const void *b)
{
    return !memcmp(a, b, sizeof(struct pair));
}

GHashTable *pair_map_new(void)
{
    return g_hash_table_new_full(hash_pair, same_pair, g_free, NULL);
}

/* Values are stored plus one, so that GLib's NULL for a missing key becomes NONE. */
uint32_t pair_map_get(GHashTable *map, uint64_t first, uint64_t second)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(map, &(struct pair){first, second})) - 1;
}

void pair_map_set(GHashTable *map, uint64_t first, uint64_t second, uint32_t value)
{
    const struct pair pair = {first, second};
    g_hash_table_insert(map, g_memdup2(&pair, sizeof pair), GUINT_TO_POINTER(value + 1));
}
