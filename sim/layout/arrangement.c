/* Puts the nodes in sections and in order, as LLVM 19's BasicBlockSections does. */
#include "sim/layout/arrangement.h"

#include <stdlib.h>

static void add_originals(struct arrangement *arrangement)
{
    const struct map_block *blocks = map_blocks(arrangement->map, arrangement->function);
    for (uint32_t b = 0; b < arrangement->function->blocks.count; b++) {
        struct layout_node node = {.block = b,
                                   .path = NONE,
                                   .section = blocks[b].range,
                                   .first_target = arrangement->targets->len,
                                   .count = blocks[b].count};
        array_push(arrangement->nodes, node);
        for (uint32_t e = blocks[b].edges.first; e < span_end(blocks[b].edges); e++)
            array_push(arrangement->targets, map_edge(arrangement->map, e)->target);
    }
}

/* Sets each listed node's `position`, which orders it within its cluster. */
static void assign_sections(struct arrangement *arrangement, uint32_t *positions)
{
    const SectionsRowArray *clusters = arrangement->entry->clusters;
    for (uint32_t n = 0; n < arrangement->nodes->len; n++) {
        arrangement_node(arrangement, n)->section = clusters->len ? SECTION_COLD : n;
        arrangement_node(arrangement, n)->listed = !clusters->len;
    }
    for (uint32_t c = 0; c < clusters->len; c++) {
        struct span ids = sections_row(clusters, c)->ids;
        for (uint32_t i = ids.first; i < span_end(ids); i++) {
            uint32_t node = arrangement->members[i];
            if (node == NONE)
                continue;
            arrangement_node(arrangement, node)->section = c;
            arrangement_node(arrangement, node)->listed = true;
            positions[node] = i;
        }
    }
}

/* The exception table needs all landing pads in one section. */
static void gather_landing_pads(struct arrangement *arrangement, uint32_t *positions)
{
    const struct layout_node *first = NULL;
    bool scattered = false;
    for (uint32_t n = 0; n < arrangement->nodes->len; n++) {
        if (node_block(arrangement, n)->flags & MAP_LANDING_PAD) {
            first = first ? first : arrangement_node(arrangement, n);
            scattered |= arrangement_node(arrangement, n)->section != first->section;
        }
    }
    for (uint32_t n = 0; scattered && n < arrangement->nodes->len; n++) {
        if (node_block(arrangement, n)->flags & MAP_LANDING_PAD) {
            arrangement_node(arrangement, n)->section = SECTION_EXCEPTIONS;
            positions[n] = 0;
        }
    }
}

struct placing {
    const struct layout_node *nodes;
    const uint32_t *positions; /* of each listed node, within its cluster */
};

/* The entry block and its section come first, wherever they are listed. */
static int compare_places(const void *left, const void *right, void *context)
{
    const struct placing *placing = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    uint32_t in_a = placing->nodes[a].section, in_b = placing->nodes[b].section,
             own = placing->nodes[0].section;
    if (in_a != in_b)
        return in_a == own || in_b == own ? COMPARE(in_b == own, in_a == own) : COMPARE(in_a, in_b);
    if (a && b && placing->positions[a] != placing->positions[b])
        return COMPARE(placing->positions[a], placing->positions[b]);
    return COMPARE(a, b);
}

struct arrangement *arrangement_new(const struct block_map *map, const struct map_function *function,
                                    const struct sections_entry *entry)
{
    struct arrangement *arrangement = g_new(struct arrangement, 1);
    *arrangement = (struct arrangement){.map = map,
                                        .function = function,
                                        .entry = entry,
                                        .nodes = array_new(LayoutNodeArray),
                                        .targets = array_new(Uint32Array)};
    add_originals(arrangement);
    if (entry)
        arrangement_clone(arrangement);
    uint32_t count = arrangement->nodes->len;
    arrangement->order = g_new(uint32_t, count);
    for (uint32_t n = 0; n < count; n++)
        arrangement->order[n] = n;
    if (entry) {
        g_autofree uint32_t *positions = g_new0(uint32_t, count);
        assign_sections(arrangement, positions);
        gather_landing_pads(arrangement, positions);
        struct placing placing = {.nodes = arrangement_node(arrangement, 0), .positions = positions};
        qsort_r(arrangement->order, count, sizeof(uint32_t), compare_places, &placing);
    }
    arrangement_measure(arrangement);
    return arrangement;
}

void arrangement_free(struct arrangement *arrangement)
{
    array_unref(arrangement->nodes);
    array_unref(arrangement->targets);
    g_free(arrangement->order);
    g_free(arrangement->members);
    g_free(arrangement->verdicts);
    g_free(arrangement);
}

struct layout_cost layout_cost_of(const struct block_map *map, const struct map_function *function,
                                  const struct sections_entry *entry)
{
    g_autoptr(Arrangement) arrangement = arrangement_new(map, function, entry);
    return arrangement->cost;
}
