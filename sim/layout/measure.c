/*
 * Measures the bytes and taken branches of an order of nodes. Copied bytes alone miss much of what cloning
 * costs: jumps come and go, and short branches grow long. So this redoes the branches at the end of each
 * block as the compiler would, and then the assembler's branch relaxation.
 */
#include "sim/layout/arrangement.h"

/*
 * Real functions settle in three or four passes. The limit keeps a contrived one from taking a pass for each
 * branch.
 */
enum { RELAXATION_PASSES = 16 };

struct branch {
    uint32_t target;
    uint32_t count; /* of instructions; 0 if there is no such branch */
    bool is_long;
};

struct ending {
    struct branch conditional, jump;
    uint64_t offset;      /* of the node, from the function's start */
    uint64_t fixed_bytes; /* without the two branches */
    uint32_t alignment;
};

uint32_t arrangement_next(const struct arrangement *arrangement, uint32_t place)
{
    if (place + 1 == arrangement->nodes->len)
        return NONE;
    uint32_t here = arrangement->order[place], next = arrangement->order[place + 1];
    return arrangement_node(arrangement, here)->section == arrangement_node(arrangement, next)->section
               ? next
               : NONE;
}

bool arrangement_takes(const struct arrangement *arrangement, uint32_t node, uint32_t edge, uint32_t next)
{
    enum map_edge_kind kind = node_edge(arrangement, node, edge)->kind;
    /* Laying a function out removes the jumps to the next block that unoptimised code has. */
    bool stays = kind == MAP_TABLE || (kind == MAP_JUMP && !arrangement->entry);
    return kind != MAP_UNWIND && (stays || *node_target(arrangement, node, edge) != next);
}

static struct ending end_node(const struct arrangement *arrangement, uint32_t index, uint32_t next)
{
    struct layout_node *node = arrangement_node(arrangement, index);
    const struct map_block *block = node_block(arrangement, index);
    struct ending ending = {.fixed_bytes = block->body_bytes,
                            .alignment = node->clone ? 1 : block->alignment};
    for (uint32_t e = 0; e < block->edges.count; e++) {
        const struct map_edge *edge = node_edge(arrangement, index, e);
        bool taken = arrangement_takes(arrangement, index, e, next);
        uint32_t target = *node_target(arrangement, index, e);
        node->taken += taken ? node->count * edge->probability : 0;
        if (edge->kind == MAP_CONDITIONAL)
            ending.conditional =
                (struct branch){.target = target, .count = block->conditionals, .is_long = false};
        else if (edge->kind <= MAP_JUMP && taken && arrangement->map->decoded)
            ending.jump = (struct branch){.target = target, .count = 1, .is_long = false};
    }
    /* The condition is reversed to fall into its target. */
    if (ending.conditional.count && ending.jump.count && ending.conditional.target == next) {
        ending.conditional.target = ending.jump.target;
        ending.jump.count = 0;
    }
    return ending;
}

static uint64_t branch_bytes(struct branch branch, unsigned long_bytes)
{
    return (uint64_t)branch.count * (branch.is_long ? long_bytes : SHORT_BRANCH_BYTES);
}

static uint64_t aligned(uint64_t offset, uint32_t alignment)
{
    return (offset + alignment - 1) & ~(uint64_t)(alignment - 1);
}

/* Gives the offset of the end. */
static uint64_t place_nodes(const struct arrangement *arrangement, struct ending *endings)
{
    uint64_t offset = 0;
    for (uint32_t place = 0; place < arrangement->nodes->len; place++) {
        struct ending *ending = &endings[arrangement->order[place]];
        struct layout_node *node = arrangement_node(arrangement, arrangement->order[place]);
        node->bytes = ending->fixed_bytes + branch_bytes(ending->conditional, LONG_CONDITIONAL_BYTES) +
                      branch_bytes(ending->jump, LONG_JUMP_BYTES);
        ending->offset = aligned(offset, ending->alignment);
        offset = ending->offset + node->bytes;
    }
    return offset;
}

/* Whether the branch had to grow. The linker places sections, so any branch between two is long. */
static bool relax(const struct arrangement *arrangement, const struct ending *endings, uint32_t node,
                  struct branch *branch, uint64_t end)
{
    if (!branch->count || branch->is_long)
        return false;
    int64_t distance = (int64_t)(endings[branch->target].offset - end);
    branch->is_long = distance < INT8_MIN || distance > INT8_MAX ||
                      arrangement_node(arrangement, node)->section !=
                          arrangement_node(arrangement, branch->target)->section;
    return branch->is_long;
}

static bool relax_all(const struct arrangement *arrangement, struct ending *endings)
{
    bool grew = false;
    for (uint32_t n = 0; n < arrangement->nodes->len; n++) {
        struct ending *ending = &endings[n];
        uint64_t end = ending->offset + arrangement_node(arrangement, n)->bytes;
        grew |= relax(arrangement, endings, n, &ending->conditional,
                      end - branch_bytes(ending->jump, LONG_JUMP_BYTES));
        grew |= relax(arrangement, endings, n, &ending->jump, end);
    }
    return grew;
}

void arrangement_measure(struct arrangement *arrangement)
{
    uint32_t count = arrangement->nodes->len;
    g_autofree struct ending *endings = g_new0(struct ending, count);
    for (uint32_t place = 0, section_start = 0; place < count; place++) {
        uint32_t node = arrangement->order[place];
        endings[node] = end_node(arrangement, node, arrangement_next(arrangement, place));
        if (place && arrangement_next(arrangement, place - 1) == NONE) {
            section_start = node;
            /* A landing pad at offset 0 would read as none, so it gets a no-op in front. */
            endings[node].fixed_bytes +=
                arrangement->entry && node_block(arrangement, node)->flags & MAP_LANDING_PAD;
        }
        /* A section is aligned as strictly as any block in it. */
        endings[section_start].alignment = MAX(endings[section_start].alignment, endings[node].alignment);
    }
    uint64_t end = place_nodes(arrangement, endings);
    for (unsigned pass = 0; pass < RELAXATION_PASSES && relax_all(arrangement, endings); pass++)
        end = place_nodes(arrangement, endings);

    arrangement->cost.text_bytes = (int64_t)aligned(end, endings[0].alignment);
    for (uint32_t n = 0; n < count; n++) {
        arrangement->cost.code_bytes += (int64_t)arrangement_node(arrangement, n)->bytes;
        arrangement->cost.taken += arrangement_node(arrangement, n)->taken;
    }
}
