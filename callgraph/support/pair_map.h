/* A hash table from a pair of numbers to an index. */
#ifndef CALLGRAPH_SUPPORT_PAIR_MAP_H
#define CALLGRAPH_SUPPORT_PAIR_MAP_H

#include "callgraph/support/base.h"

GHashTable *pair_map_new(void);

/* NONE if the pair is not there. */
uint32_t pair_map_get(GHashTable *map, uint64_t first, uint64_t second);
void pair_map_set(GHashTable *map, uint64_t first, uint64_t second, uint32_t value);

#endif
