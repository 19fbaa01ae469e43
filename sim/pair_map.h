/* A hash table from a pair of indexes to an index. */
#ifndef SIM_PAIR_MAP_H
#define SIM_PAIR_MAP_H

#include "callgraph/support/base.h"

static inline GHashTable *pair_map_new(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

/* NONE if the pair is not there. */
static inline uint32_t pair_map_get(GHashTable *map, uint64_t first, uint64_t second)
{
    const uint64_t pair[] = {first, second};
    g_autoptr(GBytes) key = g_bytes_new_static(pair, sizeof pair);
    return GPOINTER_TO_UINT(g_hash_table_lookup(map, key)) - 1;
}

static inline void pair_map_set(GHashTable *map, uint64_t first, uint64_t second, uint32_t value)
{
    const uint64_t pair[] = {first, second};
    g_hash_table_insert(map, g_bytes_new(pair, sizeof pair), GUINT_TO_POINTER(value + 1));
}

#endif
