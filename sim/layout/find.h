/* Finds a function of a block map by what a person types. */
#ifndef SIM_LAYOUT_FIND_H
#define SIM_LAYOUT_FIND_H

#include "callgraph/propeller/block_map.h"

/* `typed` is [MODULE:]NAME, with a symbol or a demangled name. NONE unless it fits exactly one. */
uint32_t layout_find_function(const struct block_map *map, const char *typed, struct error *err);

#endif
