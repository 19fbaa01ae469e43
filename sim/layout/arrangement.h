/*
 * One function as LLVM lays it out under an entry of a sections profile: cloned, ordered and with new
 * branches.
 */
#ifndef SIM_LAYOUT_ARRANGEMENT_H
#define SIM_LAYOUT_ARRANGEMENT_H

#include "callgraph/propeller/sections_profile.h"

/* A section is numbered by its cluster's index, except for these two. */
#define SECTION_EXCEPTIONS (NONE - 1)
#define SECTION_COLD NONE

/* A block or a clone of one. */
struct layout_node {
    uint32_t block, clone;
    uint32_t path; /* that made it; NONE for an original */
    uint32_t section;
    uint32_t first_target; /* in `targets`: the node that each of the block's edges now leads to */
    bool listed;           /* in a cluster */
    uint64_t bytes;        /* with the branches that it needs here */
    double count, taken;   /* how often it runs, and how often it leaves by a taken branch */
};
DEFINE_ARRAY(LayoutNodeArray, struct layout_node);

/* Why LLVM drops a path. */
enum path_fault { PATH_CLONED, PATH_UNKNOWN_BLOCK, PATH_NO_EDGE, PATH_INDIRECT, PATH_EXCEPTIONS };

struct path_verdict {
    enum path_fault fault;
    uint32_t at; /* the id to blame, among the entry's */
};

/* What is estimated of any layout. */
struct layout_cost {
    int64_t code_bytes;
    int64_t text_bytes; /* with the padding before aligned blocks and after the function */
    double taken;
};

struct arrangement {
    const struct block_map *map;
    const struct map_function *function;
    const struct sections_entry *entry; /* NULL for the function as the binary has it */
    LayoutNodeArray *nodes;             /* the originals as the map has them, then the clones */
    Uint32Array *targets;
    uint32_t *order;               /* the nodes as they are placed */
    uint32_t *members;             /* for each of the entry's ids that is in a cluster, its node or NONE */
    struct path_verdict *verdicts; /* for each path */
    struct layout_cost cost;
};

/* The map and the entry must outlive it. */
struct arrangement *arrangement_new(const struct block_map *map, const struct map_function *function,
                                    const struct sections_entry *entry);
void arrangement_free(struct arrangement *arrangement);

typedef struct arrangement Arrangement;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arrangement, arrangement_free)

/*
 * A copy of the entry with only the paths to `keep`, none of which may be one that LLVM drops. Their clones
 * are renumbered. Where a cluster loses a clone, the original block takes its place unless it is in a cluster
 * already, so that hot code does not turn cold. The copy has no names.
 */
struct sections_entry arrangement_subset(const struct arrangement *arrangement, const bool *keep);

/* The cost of a function under an entry. */
struct layout_cost layout_cost_of(const struct block_map *map, const struct map_function *function,
                                  const struct sections_entry *entry);

static inline struct layout_node *arrangement_node(const struct arrangement *arrangement, uint32_t index)
{
    return &arrangement->nodes->at[index];
}

static inline const struct map_block *node_block(const struct arrangement *arrangement, uint32_t node)
{
    return &map_blocks(arrangement->map, arrangement->function)[arrangement_node(arrangement, node)->block];
}

/* A node's edges, counted from 0, and the nodes that they lead to. */
static inline const struct map_edge *node_edge(const struct arrangement *arrangement, uint32_t node,
                                               uint32_t edge)
{
    return map_edge(arrangement->map, node_block(arrangement, node)->edges.first + edge);
}

static inline uint32_t *node_target(const struct arrangement *arrangement, uint32_t node, uint32_t edge)
{
    return &arrangement->targets->at[arrangement_node(arrangement, node)->first_target + edge];
}

/* The node that follows the one at this place in the order, if it is in the same section; or NONE. */
uint32_t arrangement_next(const struct arrangement *arrangement, uint32_t place);

/* Whether leaving a node by this edge is a taken branch, given the node that follows it. */
bool arrangement_takes(const struct arrangement *arrangement, uint32_t node, uint32_t edge, uint32_t next);

/* The steps of arrangement_new() that have files of their own. */
void arrangement_clone(struct arrangement *arrangement);
void arrangement_measure(struct arrangement *arrangement);

#endif
