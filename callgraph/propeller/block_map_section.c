/*
 * Version 2 of SHT_LLVM_BB_ADDR_MAP, as LLVM 19 writes it. Each function has a version byte, a byte of
 * features, its ranges of blocks, and then the PGO analyses that the features name. Numbers are ULEB128.
 */
#include "callgraph/propeller/parts.h"
#include "callgraph/support/byte_cursor.h"

#include <math.h>

enum { MAP_VERSION = 2, ALL_BLOCK_FLAGS = (MAP_INDIRECT_BRANCH << 1) - 1 };
enum { HAS_ENTRY_COUNT = 1, HAS_FREQUENCIES = 2, HAS_SUCCESSORS = 4, HAS_RANGES = 8, ALL_FEATURES = 15 };
/* The denominator of LLVM's BranchProbability. */
#define CERTAIN 0x80000000U

static uint64_t read_number(struct byte_cursor *in, uint64_t most)
{
    uint64_t value = cursor_uleb128(in);
    return value <= most ? value : cursor_fail(in, "a number is out of range");
}

static uint32_t read_small(struct byte_cursor *in)
{
    return (uint32_t)read_number(in, UINT32_MAX);
}

static uint64_t read_address(struct byte_cursor *in, const struct map_section *section)
{
    uint64_t value = cursor_fixed(in, section->address_bytes);
    return section->big_endian ? GUINT64_SWAP_LE_BE(value) >> (64 - (8 * section->address_bytes)) : value;
}

static void read_range(struct byte_cursor *in, struct block_map *map, struct map_function *function,
                       uint32_t range, uint64_t address)
{
    uint64_t end = address;
    for (uint32_t left = read_small(in); left && !in->fault; left--) {
        struct map_block block = {.id = read_small(in), .range = range, .alignment = 1};
        block.address = end + read_small(in);
        block.bytes = block.body_bytes = read_small(in);
        block.flags = (uint32_t)read_number(in, ALL_BLOCK_FLAGS);
        end = block.address + block.bytes;
        function->bytes += block.bytes;
        function->blocks.count++;
        array_push(map->blocks, block);
    }
}

static int compare_ids(const void *a, const void *b, void *blocks)
{
    const struct map_block *all = blocks;
    return COMPARE(all[*(const uint32_t *)a].id, all[*(const uint32_t *)b].id);
}

static void index_ids(struct block_map *map, struct map_function *function)
{
    for (uint32_t b = 0; b < function->blocks.count; b++)
        array_push(map->by_id, b);
    uint32_t *order = &map->by_id->at[function->blocks.first];
    struct map_block *blocks = map_blocks(map, function);
    qsort_r(order, function->blocks.count, sizeof *order, compare_ids, blocks);
    for (uint32_t b = 1; b < function->blocks.count; b++)
        function->has_clones |= blocks[order[b]].id == blocks[order[b - 1]].id;
}

uint32_t map_find_block(const struct block_map *map, const struct map_function *function, uint32_t id)
{
    const uint32_t *order = &map->by_id->at[function->blocks.first];
    const struct map_block *blocks = map_blocks(map, function);
    for (uint32_t low = 0, high = function->blocks.count; low < high;) {
        uint32_t middle = low + ((high - low) / 2), found = blocks[order[middle]].id;
        if (found == id)
            return order[middle];
        if (found < id)
            low = middle + 1;
        else
            high = middle;
    }
    return NONE;
}

static struct span read_successors(struct byte_cursor *in, struct block_map *map,
                                   const struct map_function *function)
{
    struct span edges = {map->edges->len, 0};
    for (uint32_t left = read_small(in); left && !in->fault; left--, edges.count++) {
        struct map_edge edge = {.target = map_find_block(map, function, read_small(in)), .kind = MAP_OTHER};
        edge.probability = fmin(read_small(in) / (double)CERTAIN, 1);
        if (edge.target == NONE)
            cursor_fail(in, "a successor is not a block of its function");
        array_push(map->edges, edge);
    }
    return edges;
}

/* Counts are left relative to the entry's. */
static void read_analyses(struct byte_cursor *in, struct block_map *map, struct map_function *function,
                          unsigned features)
{
    function->entry_count = features & HAS_ENTRY_COUNT ? read_number(in, UINT64_MAX) : 0;
    function->has_successors = features & HAS_SUCCESSORS;
    function->has_counts = function->has_successors && features & HAS_FREQUENCIES;
    struct map_block *blocks = map_blocks(map, function);
    double entry = 0;
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        double frequency = features & HAS_FREQUENCIES ? (double)read_number(in, UINT64_MAX) : 0;
        entry = b ? entry : MAX(frequency, 1);
        blocks[b].count = frequency / entry;
        if (function->has_successors)
            blocks[b].edges = read_successors(in, map, function);
    }
}

static void read_function(struct byte_cursor *in, struct block_map *map, const struct map_section *section,
                          unsigned features)
{
    struct map_function function = {.blocks.first = map->blocks->len};
    uint32_t ranges = features & HAS_RANGES ? read_small(in) : 1;
    for (uint32_t range = 0; range < ranges && !in->fault; range++)
        read_range(in, map, &function, range, read_address(in, section));
    if (!function.blocks.count)
        cursor_fail(in, "a function has no blocks");
    if (in->fault)
        return;
    index_ids(map, &function);
    read_analyses(in, map, &function, features);
    array_push(map->functions, function);
}

bool block_map_read_section(struct block_map *map, struct map_section section, struct error *err)
{
    struct byte_cursor in = cursor_over(section.bytes, section.size);
    while (cursor_left(&in)) {
        size_t start = cursor_offset(&in);
        unsigned version = (unsigned)cursor_fixed(&in, 1), features = (unsigned)cursor_fixed(&in, 1);
        if (!in.fault && (version != MAP_VERSION || features > ALL_FEATURES))
            return error_at(err, map->path, 0,
                            "byte %zu of the block address map has version %u and features %#x; only what "
                            "LLVM 19 writes is read: version %d, features within %#x",
                            start, version, features, MAP_VERSION, ALL_FEATURES);
        read_function(&in, map, &section, features);
    }
    return !in.fault || error_at(err, map->path, 0, "the block address map is corrupt at byte %zu: %s",
                                 in.fault_offset, in.fault);
}
