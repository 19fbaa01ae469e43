/* Applies clone paths as LLVM 19's BasicBlockPathCloning does, and finds the nodes that the clusters name. */
#include "sim/layout/arrangement.h"

static uint32_t block_at(const struct arrangement *arrangement, uint32_t id)
{
    return map_find_block(arrangement->map, arrangement->function, sections_id(arrangement->entry, id).base);
}

/*
 * The index of a node's edge to a block, or NONE. An empty block has the same address as the next, so an edge
 * that was decoded from the code may stand for either.
 */
static uint32_t edge_between(const struct arrangement *arrangement, uint32_t from, uint32_t original)
{
    uint32_t alike = NONE;
    for (uint32_t e = 0; e < node_block(arrangement, from)->edges.count; e++) {
        uint32_t target = *node_target(arrangement, from, e);
        if (target == original)
            return e;
        if (!arrangement->function->has_successors && !arrangement_node(arrangement, target)->clone &&
            node_edge(arrangement, from, e)->kind != MAP_FALL &&
            node_block(arrangement, target)->address == node_block(arrangement, original)->address)
            alike = e;
    }
    return alike;
}

/* The labels of the exception table cannot be duplicated. */
static bool has_exception_label(const struct arrangement *arrangement, uint32_t node)
{
    bool found = node_block(arrangement, node)->flags & MAP_LANDING_PAD;
    for (uint32_t e = 0; e < node_block(arrangement, node)->edges.count; e++)
        found |= node_block(arrangement, *node_target(arrangement, node, e))->flags & MAP_LANDING_PAD;
    return found;
}

static struct path_verdict judge_path(const struct arrangement *arrangement, struct span ids)
{
    bool edges_known = arrangement->function->has_successors || arrangement->map->decoded;
    for (uint32_t i = ids.first, previous = NONE; i < span_end(ids); i++) {
        uint32_t block = block_at(arrangement, i);
        if (block == NONE)
            return (struct path_verdict){.fault = PATH_UNKNOWN_BLOCK, .at = i};
        if (previous != NONE && has_exception_label(arrangement, block))
            return (struct path_verdict){.fault = PATH_EXCEPTIONS, .at = i};
        if (previous != NONE && edges_known && edge_between(arrangement, previous, block) == NONE)
            return (struct path_verdict){.fault = PATH_NO_EDGE, .at = i};
        if (i + 1 < span_end(ids) && node_block(arrangement, block)->flags & MAP_INDIRECT_BRANCH)
            return (struct path_verdict){.fault = PATH_INDIRECT, .at = i};
        previous = block;
    }
    return (struct path_verdict){.fault = PATH_CLONED, .at = NONE};
}

/*
 * The clone has the original's successors, with their probabilities. So the two together run as often as the
 * original did and no other count changes: only the flow along the one edge moves over.
 */
static uint32_t add_clone(struct arrangement *arrangement, uint32_t previous, struct layout_node clone)
{
    uint32_t index = arrangement->nodes->len, edge = edge_between(arrangement, previous, clone.block);
    clone.first_target = arrangement->targets->len;
    for (uint32_t e = 0; e < node_block(arrangement, clone.block)->edges.count; e++) {
        uint32_t target = *node_target(arrangement, clone.block, e);
        array_push(arrangement->targets, target);
    }
    if (edge != NONE) {
        struct layout_node *original = arrangement_node(arrangement, clone.block);
        double share = node_edge(arrangement, previous, edge)->probability;
        /* A loop of one block becomes a loop of two, and its source loses what the clone gains. */
        share /= previous == clone.block ? 1 + share : 1;
        clone.count = MIN(share * arrangement_node(arrangement, previous)->count, original->count);
        original->count -= clone.count;
        *node_target(arrangement, previous, edge) = index;
    }
    array_push(arrangement->nodes, clone);
    return index;
}

/* Each block has a slot for each time that a path names it. Slot n - 1 holds the node of clone n, or NONE. */
struct numbering {
    struct span *blocks;
    uint32_t *slots;
};

static struct numbering numbering_new(const struct arrangement *arrangement)
{
    const struct sections_entry *entry = arrangement->entry;
    struct numbering numbering = {.blocks = g_new0(struct span, arrangement->function->blocks.count),
                                  .slots = g_new0(uint32_t, entry->ids->len + 1)};
    for (uint32_t p = 0; p < entry->paths->len; p++) {
        struct span ids = sections_row(entry->paths, p)->ids;
        for (uint32_t i = ids.first; i < span_end(ids); i++)
            if (block_at(arrangement, i) != NONE)
                numbering.blocks[block_at(arrangement, i)].count++;
    }
    for (uint32_t b = 0, first = 0; b < arrangement->function->blocks.count; b++) {
        uint32_t count = numbering.blocks[b].count;
        numbering.blocks[b] = (struct span){first, 0};
        first += count;
    }
    return numbering;
}

/* A dropped path uses up a number for each of its blocks, the first included. */
static void apply_path(struct arrangement *arrangement, struct numbering numbering, uint32_t path)
{
    struct span ids = sections_row(arrangement->entry->paths, path)->ids;
    arrangement->verdicts[path] = judge_path(arrangement, ids);
    bool cloned = arrangement->verdicts[path].fault == PATH_CLONED;
    uint32_t previous = cloned ? block_at(arrangement, ids.first) : NONE;
    for (uint32_t i = cloned ? ids.first + 1 : ids.first; i < span_end(ids); i++) {
        uint32_t block = block_at(arrangement, i);
        if (block == NONE)
            continue;
        struct span *slots = &numbering.blocks[block];
        struct layout_node clone = {.block = block, .clone = ++slots->count, .path = path};
        previous = cloned ? add_clone(arrangement, previous, clone) : NONE;
        numbering.slots[span_end(*slots) - 1] = previous;
    }
}

void arrangement_clone(struct arrangement *arrangement)
{
    const struct sections_entry *entry = arrangement->entry;
    struct numbering numbering = numbering_new(arrangement);
    arrangement->verdicts = g_new0(struct path_verdict, entry->paths->len + 1);
    for (uint32_t p = 0; p < entry->paths->len; p++)
        apply_path(arrangement, numbering, p);

    arrangement->members = g_new0(uint32_t, entry->ids->len + 1);
    for (uint32_t i = 0; i < entry->ids->len; i++) {
        uint32_t node = block_at(arrangement, i), clone = sections_id(entry, i).clone;
        if (node != NONE && clone) {
            struct span slots = numbering.blocks[node];
            node = clone <= slots.count ? numbering.slots[slots.first + clone - 1] : NONE;
        }
        arrangement->members[i] = node;
    }
    g_free(numbering.blocks);
    g_free(numbering.slots);
}

/*
 * Adds a cluster's ids to the subset. `numbers` has each kept clone's new number, and `placed` the listed
 * originals.
 */
static void keep_cluster(const struct arrangement *arrangement, const struct sections_row *row,
                         const uint32_t *numbers, bool *placed, struct sections_entry *subset)
{
    uint32_t first = subset->ids->len;
    for (uint32_t i = row->ids.first; i < span_end(row->ids); i++) {
        uint32_t node = arrangement->members[i];
        struct block_id id = sections_id(arrangement->entry, i);
        if (id.clone && node == NONE)
            continue;
        if (id.clone && !(id.clone = numbers[node])) {
            uint32_t original = arrangement_node(arrangement, node)->block;
            if (placed[original])
                continue;
            placed[original] = true;
        }
        array_push(subset->ids, id);
    }
    sections_end_row(subset, subset->clusters, row->line, first);
}

/* With no cluster left, LLVM would give each block a section of its own. */
static void keep_whole(const struct arrangement *arrangement, const uint32_t *numbers,
                       struct sections_entry *subset)
{
    uint32_t first = subset->ids->len;
    for (uint32_t n = 0; n < arrangement->nodes->len; n++) {
        struct block_id id = {.base = node_block(arrangement, n)->id, .clone = numbers[n]};
        if (id.clone || !arrangement_node(arrangement, n)->clone)
            array_push(subset->ids, id);
    }
    sections_end_row(subset, subset->clusters, sections_row(arrangement->entry->clusters, 0)->line, first);
}

struct sections_entry arrangement_subset(const struct arrangement *arrangement, const bool *keep)
{
    const struct sections_entry *entry = arrangement->entry;
    struct sections_entry subset = sections_entry_new(entry->line);
    for (uint32_t p = 0; p < entry->paths->len; p++) {
        if (!keep[p])
            continue;
        const struct sections_row *row = sections_row(entry->paths, p);
        uint32_t first = subset.ids->len;
        array_append(subset.ids, &entry->ids->at[row->ids.first], row->ids.count);
        sections_end_row(&subset, subset.paths, row->line, first);
    }
    uint32_t count = arrangement->nodes->len;
    g_autofree uint32_t *numbers = g_new0(uint32_t, count), *used = g_new0(uint32_t, count);
    g_autofree bool *placed = g_new0(bool, count);
    for (uint32_t n = 0; n < count; n++) {
        const struct layout_node *node = arrangement_node(arrangement, n);
        placed[n] = node->listed;
        numbers[n] = node->clone && keep[node->path] ? ++used[node->block] : 0;
    }
    for (uint32_t c = 0; c < entry->clusters->len; c++)
        keep_cluster(arrangement, sections_row(entry->clusters, c), numbers, placed, &subset);
    if (entry->clusters->len && !subset.clusters->len)
        keep_whole(arrangement, numbers, &subset);
    return subset;
}
