#include "importer/machine/work.h"

#include "callgraph/profile/profile.h"
#include "importer/source/ir.h"

#include <math.h>
#include <string.h>

#define BLOCK_PREFIX "inlinesim.block."

/* The machine blocks that were made of one block of IR. */
struct length {
    uint32_t blocks, instructions;
};

/* The function's GUID, which tells its own probes from those of its trivial callees. NULL if it has none. */
static LLVMValueRef own_guid(LLVMValueRef function)
{
    if (LLVMIsDeclaration(function))
        return NULL;
    FOR_EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(function))
        if (ir_is_probe(instruction))
            return LLVMGetOperand(instruction, 0);
    return NULL;
}

GHashTable *work_name_blocks(LLVMModuleRef ir)
{
    unsigned next = 0;
    FOR_EACH_FUNCTION (function, ir) {
        if (!own_guid(function))
            continue;
        FOR_EACH_BLOCK (block, function) {
            g_autofree char *name = g_strdup_printf(BLOCK_PREFIX "%u.", next++);
            LLVMSetValueName2(LLVMBasicBlockAsValue(block), name, strlen(name));
        }
    }
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* It reads "BasicBlock: NAME", and then ": COUNT" on a line of its own unless the block is empty. */
void work_read_remark(GHashTable *lengths, const char *text)
{
    static const char opening[] = "BasicBlock: ";
    const char *start = strstr(text, opening);
    const char *count = start && strstr(start, BLOCK_PREFIX) ? strstr(start, "\n: ") : NULL;
    if (!count)
        return;
    start += strlen(opening);
    g_autofree char *name = g_strndup(start, (size_t)(count - start));
    if (!g_hash_table_contains(lengths, name))
        g_hash_table_insert(lengths, g_strdup(name), g_new0(struct length, 1));
    struct length *length = g_hash_table_lookup(lengths, name);
    length->blocks++;
    length->instructions += (uint32_t)strtoul(count + strlen("\n: "), NULL, 10);
}

/*
 * The instructions that one pass through a block executes. If it became many machine blocks, as a switch
 * does, those are taken to form a binary tree, of which one path runs.
 */
static double instructions_run(GHashTable *lengths, LLVMBasicBlockRef block)
{
    const struct length *length = g_hash_table_lookup(lengths, LLVMGetBasicBlockName(block));
    return length ? length->instructions * (1 + log2(length->blocks)) / length->blocks : 0;
}

/*
 * How often LLVM expects a block of the source to run for each entry, and the instructions that go with that.
 */
struct source_block {
    double frequency, instructions;
    double size; /* in IR instructions */
};

struct weighing {
    LLVMValueRef guid;
    GHashTable *by_probe; /* the id of each block's first probe, to its struct source_block */
};

static struct source_block *source_of(const struct weighing *weighing, LLVMValueRef instruction)
{
    if (!ir_is_probe(instruction) || LLVMGetOperand(instruction, 0) != weighing->guid)
        return NULL;
    return g_hash_table_lookup(weighing->by_probe,
                               GUINT_TO_POINTER(LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 1))));
}

/*
 * Unrolling and vectorising repeat a probe for each iteration, so the sum counts the source's own iterations.
 */
static void add_frequencies(const struct weighing *weighing, LLVMValueRef compiled, const float *frequency)
{
    FOR_EACH_BLOCK (block, compiled) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            struct source_block *source = source_of(weighing, instruction);
            if (source)
                source->frequency += *frequency;
        }
        frequency++;
    }
}

/* Divides the instructions among the blocks whose probes it has, by their sizes. False if it has none. */
static bool share_instructions(const struct weighing *weighing, LLVMBasicBlockRef block, double instructions)
{
    double all = 0;
    FOR_EACH_INSTRUCTION (instruction, block) {
        const struct source_block *source = source_of(weighing, instruction);
        all += source ? source->size : 0;
    }
    FOR_EACH_INSTRUCTION (instruction, block) {
        struct source_block *source = source_of(weighing, instruction);
        if (source)
            source->instructions += instructions * source->size / all;
    }
    return all > 0;
}

/* A block with probes of the function's own, and how often it runs. */
struct origin {
    LLVMBasicBlockRef block;
    double frequency;
};

/*
 * Charges each compiled block's instructions to blocks of the source. A block with none of the function's own
 * probes is charged to the first block that leads to it. It is taken to run no more often than that one,
 * since only the profile knows how long the loop of a trivial callee runs.
 */
static void add_instructions(const struct weighing *weighing, LLVMValueRef compiled, const float *frequency,
                             GHashTable *lengths)
{
    g_autoptr(GHashTable) origins = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FOR_EACH_BLOCK (block, compiled) {
        struct origin own = {block, *frequency++};
        const struct origin *origin = &own;
        double instructions = instructions_run(lengths, block);
        if (!share_instructions(weighing, block, own.frequency * instructions)) {
            origin = g_hash_table_lookup(origins, block);
            if (origin)
                share_instructions(weighing, origin->block,
                                   MIN(own.frequency, origin->frequency) * instructions);
        }
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; origin && i < LLVMGetNumSuccessors(end); i++)
            if (!g_hash_table_contains(origins, LLVMGetSuccessor(end, i)))
                g_hash_table_insert(origins, LLVMGetSuccessor(end, i), g_memdup2(origin, sizeof *origin));
    }
}

bool work_of_blocks(const struct function *function, LLVMValueRef compiled, const FloatArray *frequencies,
                    GHashTable *lengths, enum optimize_for level, struct block *blocks)
{
    g_autoptr(GHashTable) by_probe = g_hash_table_new(NULL, NULL);
    const struct weighing weighing = {own_guid(compiled), by_probe};
    if (!weighing.guid || frequencies->len != LLVMCountBasicBlocks(compiled))
        return false;
    g_autofree struct source_block *sources = g_new0(struct source_block, function->block_count);
    for (uint32_t b = 0; b < function->block_count; b++) {
        struct span probes = function->blocks[b].locations;
        sources[b].size = MAX(function->blocks[b].size, 1);
        if (probes.count)
            g_hash_table_insert(
                by_probe, GUINT_TO_POINTER(location_offset(function->locations[probes.first])), &sources[b]);
    }
    add_frequencies(&weighing, compiled, frequencies->at);
    add_instructions(&weighing, compiled, frequencies->at, lengths);
    for (uint32_t b = 0; b < function->block_count; b++) {
        double each = sources[b].frequency > 0 ? sources[b].instructions / sources[b].frequency : 0;
        blocks[b].work[level] = (uint16_t)MIN(round(each * WORK_UNITS), UINT16_MAX);
    }
    return true;
}
