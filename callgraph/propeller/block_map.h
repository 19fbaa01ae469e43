/* The machine basic blocks of a binary that was built with -fbasic-block-address-map. */
#ifndef CALLGRAPH_PROPELLER_BLOCK_MAP_H
#define CALLGRAPH_PROPELLER_BLOCK_MAP_H

#include "callgraph/elf/file.h"

/* The sizes of x86-64's direct branches. */
enum { SHORT_BRANCH_BYTES = 2, LONG_JUMP_BYTES = 5, LONG_CONDITIONAL_BYTES = 6 };

enum map_edge_kind {
    MAP_FALL,        /* into the next block */
    MAP_JUMP,        /* by the jump that ends the block */
    MAP_CONDITIONAL, /* A block has at most one of these, and at most one of the two above. */
    MAP_OTHER,       /* by a direct branch that was not decoded */
    MAP_TABLE,       /* by an indirect branch */
    MAP_UNWIND,      /* to a landing pad */
};

struct map_edge {
    uint32_t target; /* a block, counted from its function's first */
    enum map_edge_kind kind;
    double probability; /* 0 if the map has none */
};
DEFINE_ARRAY(MapEdgeArray, struct map_edge);

/* As the map encodes them. */
enum map_block_flag {
    MAP_RETURNS = 1 << 0,
    MAP_TAIL_CALLS = 1 << 1,
    MAP_LANDING_PAD = 1 << 2,
    MAP_FALLS_THROUGH = 1 << 3,
    MAP_INDIRECT_BRANCH = 1 << 4,
};

struct map_block {
    uint64_t address;
    uint32_t id, flags;
    uint32_t range;        /* which of the function's sections holds it */
    uint32_t bytes;        /* without padding */
    uint32_t body_bytes;   /* less the decoded branches at its end */
    uint32_t conditionals; /* instructions for its MAP_CONDITIONAL edge: comparing floats can take two */
    uint32_t alignment;    /* inferred from the padding before it */
    struct span edges;
    double count; /* how often it runs, in the map's unit */
};
DEFINE_ARRAY(MapBlockArray, struct map_block);

struct map_function {
    const char *name;   /* the first of the symbols at its address; NULL if there is none */
    const char *module; /* its compile unit's file, without "./"; NULL if there is no debug information */
    const char *file;   /* for a local function, that file's base name from the symbol table; or NULL */
    struct span blocks; /* in address order within each range, the entry first */
    uint64_t bytes, entry_count;
    bool has_successors; /* Without them, the edges are those that the code shows. */
    bool has_counts;     /* of blocks and edges both */
    bool has_clones;     /* It was built with clone paths, so its ids repeat. */
};
DEFINE_ARRAY(MapFunctionArray, struct map_function);

struct block_map {
    const char *path;
    bool decoded;  /* Whether the code is x86-64, whose branches are read. */
    bool profiled; /* Whether counts are the profile's. If not, they are for one call of each function. */
    uint64_t text_bytes; /* of .text and .text.* */
    MapFunctionArray *functions;
    MapBlockArray *blocks;
    MapEdgeArray *edges;
    Uint32Array *by_id; /* For each function's span, its blocks in order of id. */
    GHashTable *names;  /* from a symbol to a Uint32Array of the functions that have it */
    GStringChunk *strings;
};

/* NULL on failure. */
struct block_map *block_map_read(const struct elf_file *file, struct error *err);
struct block_map *block_map_load(const char *path, struct error *err);
void block_map_free(struct block_map *map);

/*
 * Where a loop's exit was never sampled, LLVM's frequencies can be thousands of times too high. This scales
 * down each function whose hottest block runs more than `most` times, and gives how many there were.
 */
uint32_t block_map_cap_counts(struct block_map *map, double most);

typedef struct block_map BlockMap;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BlockMap, block_map_free)

static inline struct map_function *map_function(const struct block_map *map, uint32_t index)
{
    return &map->functions->at[index];
}

static inline struct map_block *map_blocks(const struct block_map *map, const struct map_function *function)
{
    return &map->blocks->at[function->blocks.first];
}

static inline struct map_edge *map_edge(const struct block_map *map, uint32_t index)
{
    return &map->edges->at[index];
}

/* Its module; without debug information, the base name of its file; or else "". */
static inline const char *map_module_name(const struct map_function *function)
{
    if (function->module)
        return function->module;
    return function->file ? function->file : "";
}

/* The block with this id, counted from the function's first; or NONE. */
uint32_t map_find_block(const struct block_map *map, const struct map_function *function, uint32_t id);

/* A module's name as LLVM compares it: without a leading "./". */
const char *module_plain_name(const char *name);

#endif
