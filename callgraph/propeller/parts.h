/* The steps of block_map_read(). */
#ifndef CALLGRAPH_PROPELLER_PARTS_H
#define CALLGRAPH_PROPELLER_PARTS_H

#include "callgraph/propeller/block_map.h"

/* The bytes of a .llvm_bb_addr_map section, and how its file writes an address. */
struct map_section {
    const uint8_t *bytes;
    size_t size, address_bytes;
    bool big_endian;
};

/* Appends its functions, without names. Edges are the listed successors, all of kind MAP_OTHER. */
bool block_map_read_section(struct block_map *map, struct map_section section, struct error *err);

/* A section of machine code. */
struct map_code {
    uint64_t address, size;
    const uint8_t *bytes;
};
DEFINE_ARRAY(MapCodeArray, struct map_code);

/* Finds the kind of each edge, the edges that the map does not list, and each block's alignment. */
void block_map_trace_branches(struct block_map *map, const MapCodeArray *code_by_address);

/* For array_search(): compares an address with a struct that starts with its own address and size. */
int compare_to_extent(const void *key, const void *element);

#endif
