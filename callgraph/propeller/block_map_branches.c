/*
 * Finds the branch instructions that end each basic block. The map does not say which successor is reached by
 * which instruction, and without br-prob it lists no successors at all. x86-64 cannot be disassembled
 * backwards, but it need not be: if the bytes at a block's end spell a branch to exactly the start of one of
 * its successors, they are taken for that branch.
 */
#include "callgraph/propeller/parts.h"

#include <string.h>

enum {
    SHORT_JUMP = 0xeb,
    LONG_JUMP = 0xe9,
    SHORT_CONDITIONAL = 0x70,
    ESCAPE = 0x0f,
    LONG_CONDITIONAL = 0x80
};
enum { IF_NOT_EQUAL = 0x5, IF_PARITY = 0xa, IF_NO_PARITY = 0xb, LOOP_ALIGNMENT = 16 };

struct tracer {
    struct block_map *map;
    const struct map_function *function;
    struct map_block *blocks, *block;
    const uint8_t *code; /* of the block; NULL if it cannot be decoded */
    GHashTable *starts;  /* from an address to one more than the function's first block there */
    MapEdgeArray *edges; /* The map's new list. */
};

struct branch {
    uint32_t target; /* NONE if there is no such branch */
    uint32_t bytes;
    unsigned condition; /* x86's condition code: the low four bits of the opcode */
};

static uint32_t successor_at(const struct tracer *tracer, uint64_t address)
{
    if (!tracer->function->has_successors)
        return GPOINTER_TO_UINT(g_hash_table_lookup(tracer->starts, &address)) - 1;
    for (uint32_t e = tracer->block->edges.first; e < span_end(tracer->block->edges); e++)
        if (tracer->blocks[map_edge(tracer->map, e)->target].address == address)
            return map_edge(tracer->map, e)->target;
    return NONE;
}

/* The branch that ends at `end`, an offset in the block. */
static struct branch branch_before(const struct tracer *tracer, uint32_t end, bool conditional)
{
    struct branch branch = {
        .target = NONE, .bytes = conditional ? LONG_CONDITIONAL_BYTES : LONG_JUMP_BYTES, .condition = 0};
    if (!tracer->code)
        return branch;
    const uint8_t *after = tracer->code + end;
    uint64_t from = tracer->block->address + end;
    if (end >= branch.bytes && (conditional ? after[-6] == ESCAPE && (after[-5] & 0xf0) == LONG_CONDITIONAL
                                            : after[-5] == LONG_JUMP)) {
        int32_t distance = 0;
        memcpy(&distance, after - sizeof distance, sizeof distance);
        branch.target = successor_at(tracer, from + (uint64_t)GINT32_FROM_LE(distance));
        branch.condition = after[-5] & 0xf;
    }
    if (branch.target == NONE && end >= SHORT_BRANCH_BYTES &&
        (conditional ? (after[-2] & 0xf0) == SHORT_CONDITIONAL : after[-2] == SHORT_JUMP))
        branch = (struct branch){.target = successor_at(tracer, from + (uint64_t)(int8_t)after[-1]),
                                 .bytes = SHORT_BRANCH_BYTES,
                                 .condition = after[-2] & 0xf};
    return branch;
}

/* Takes the conditional branches off the block's body, and gives their target. */
static uint32_t take_conditionals(const struct tracer *tracer, uint32_t otherwise)
{
    struct map_block *block = tracer->block;
    struct branch last = branch_before(tracer, block->body_bytes, true);
    if (otherwise == NONE || last.target == NONE || last.target == otherwise)
        return NONE;
    block->body_bytes -= last.bytes;
    block->conditionals = 1;
    struct branch first = branch_before(tracer, block->body_bytes, true);
    if ((last.condition == IF_PARITY || last.condition == IF_NO_PARITY) && first.target != NONE &&
        first.condition == IF_NOT_EQUAL) {
        block->body_bytes -= first.bytes;
        block->conditionals = 2;
    }
    return last.target;
}

/* Gives a kind to the block's edge to `target`, adding the edge if the map did not list it. */
static void mark_edge(const struct tracer *tracer, uint32_t first, uint32_t target, enum map_edge_kind kind)
{
    if (target == NONE)
        return;
    uint32_t e = first;
    while (e < tracer->edges->len && tracer->edges->at[e].target != target)
        e++;
    struct map_edge unlisted = {.target = target};
    if (e == tracer->edges->len)
        array_push(tracer->edges, unlisted);
    tracer->edges->at[e].kind = kind;
}

static void trace_block(const struct tracer *tracer, uint32_t index)
{
    struct map_block *block = tracer->block;
    uint32_t first = tracer->edges->len;
    for (uint32_t e = block->edges.first; e < span_end(block->edges); e++) {
        struct map_edge edge = *map_edge(tracer->map, e);
        if (tracer->blocks[edge.target].flags & MAP_LANDING_PAD)
            edge.kind = MAP_UNWIND;
        else if (block->flags & MAP_INDIRECT_BRANCH)
            edge.kind = MAP_TABLE;
        array_push(tracer->edges, edge);
    }
    bool falls = block->flags & MAP_FALLS_THROUGH && index + 1 < tracer->function->blocks.count;
    struct branch jump = branch_before(tracer, block->bytes, false);
    /* The flag is also set for a jump to the next block, which only unoptimised or split code has. */
    bool jumps = jump.target != NONE && (!falls || jump.target == index + 1);
    uint32_t otherwise = falls ? index + 1 : jump.target;
    block->body_bytes -= jumps ? jump.bytes : 0;
    mark_edge(tracer, first, otherwise, jumps ? MAP_JUMP : MAP_FALL);
    mark_edge(tracer, first, take_conditionals(tracer, otherwise), MAP_CONDITIONAL);
    block->edges = (struct span){first, tracer->edges->len - first};
}

/*
 * A block with padding before it must be aligned. But one aligned block in sixteen happens to need no
 * padding, so a loop header at an aligned address is taken to be aligned too.
 */
static void infer_alignment(const struct tracer *tracer)
{
    struct map_block *blocks = tracer->blocks;
    for (uint32_t b = 1; b < tracer->function->blocks.count; b++) {
        uint64_t padding = blocks[b].address - blocks[b - 1].address - blocks[b - 1].bytes;
        if (padding && padding < G_MAXUINT16 && blocks[b].range == blocks[b - 1].range)
            blocks[b].alignment = MAX(LOOP_ALIGNMENT, 1U << g_bit_storage(padding));
        for (uint32_t e = blocks[b].edges.first; e < span_end(blocks[b].edges); e++) {
            uint32_t top = tracer->edges->at[e].target;
            bool repeats = !tracer->function->has_counts || blocks[top].count > blocks[0].count;
            if (top <= b && repeats && blocks[top].address % LOOP_ALIGNMENT == 0)
                blocks[top].alignment = MAX(blocks[top].alignment, LOOP_ALIGNMENT);
        }
    }
    blocks[0].alignment = blocks[0].address % LOOP_ALIGNMENT ? 1 : LOOP_ALIGNMENT;
}

static const uint8_t *code_of(const struct map_block *block, const MapCodeArray *code_by_address)
{
    const struct map_code *code = array_search(code_by_address, &block->address, compare_to_extent);
    uint64_t offset = code ? block->address - code->address : 0;
    return code && block->bytes <= code->size - offset ? code->bytes + offset : NULL;
}

void block_map_trace_branches(struct block_map *map, const MapCodeArray *code_by_address)
{
    struct tracer tracer = {.map = map, .edges = array_new(MapEdgeArray)};
    for (uint32_t f = 0; f < map->functions->len; f++) {
        tracer.function = map_function(map, f);
        tracer.blocks = map_blocks(map, tracer.function);
        g_autoptr(GHashTable) starts = g_hash_table_new(g_int64_hash, g_int64_equal);
        tracer.starts = starts;
        for (uint32_t b = tracer.function->blocks.count; b && !tracer.function->has_successors; b--)
            g_hash_table_insert(starts, &tracer.blocks[b - 1].address, GUINT_TO_POINTER(b));
        for (uint32_t b = 0; b < tracer.function->blocks.count; b++) {
            tracer.block = &tracer.blocks[b];
            bool direct = map->decoded && !(tracer.block->flags & MAP_INDIRECT_BRANCH);
            tracer.code = direct ? code_of(tracer.block, code_by_address) : NULL;
            trace_block(&tracer, b);
        }
        infer_alignment(&tracer);
    }
    array_unref(map->edges);
    map->edges = tracer.edges;
}
