#include "importer/earlier.h"

#include "callgraph/program/facts.h"

#include <llvm-c/BitWriter.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Raise it with any change to the importer that changes what it measures. */
#define MEASURING_VERSION 3

/* Bitcode names the LLVM that wrote it, so the digest changes with that too. */
uint64_t earlier_digest(LLVMModuleRef ir)
{
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(ir);
    uint64_t digest =
        XXH3_64bits_withSeed(LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode), MEASURING_VERSION);
    LLVMDisposeMemoryBuffer(bitcode);
    return digest;
}

/* The file is about to be replaced, so it is no error if it does not hold facts. */
static struct program *read_earlier(const char *path)
{
    struct error ignored;
    g_auto(FileStream) file = {0};
    struct program *program = program_new(FACTS_FROM_FILE);
    if (*path && file_open(&file, path, &ignored) && file_read_piece(&file, FILE_SIZE_LIMIT, &ignored) &&
        facts_read(program, &file, &ignored))
        return program;
    program_free(program);
    return NULL;
}

static void take_bytes(struct function *function, const struct function *previous)
{
    function->bytes = previous->bytes;
    function->small_bytes = previous->small_bytes;
    function->split_bytes = previous->split_bytes;
    function->frame_bytes = previous->frame_bytes;
    function->has_work = previous->has_work && previous->block_count == function->block_count;
    for (uint32_t b = 0; b < function->block_count && function->has_work; b++)
        memcpy(function->blocks[b].work, previous->blocks[b].work, sizeof previous->blocks[b].work);
}

static bool take_module(struct unit *unit, struct span functions, struct earlier *earlier, struct span was)
{
    const struct function *old = earlier->program->functions;
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t f = was.first; f < span_end(was); f++)
        g_hash_table_insert(by_name, (char *)old[f].name, (void *)&old[f]);
    /* If no function has bytes, the earlier compile may have died, so the module is measured again. */
    bool any_bytes = false;
    for (uint32_t f = functions.first; f < span_end(functions); f++) {
        const struct function *previous = g_hash_table_lookup(by_name, unit->program->functions[f].name);
        if (!unit_body(unit, f))
            continue;
        if (!previous)
            return false;
        any_bytes |= previous->bytes != 0;
        take_bytes(&unit->program->functions[f], previous);
        earlier->previous[f] = &old[previous->owner] == previous ? previous : NULL;
    }
    return any_bytes;
}

struct earlier earlier_take_bytes(struct unit *unit)
{
    const struct program *program = unit->program;
    struct earlier earlier = {read_earlier(unit->control->options.earlier),
                              g_new0(bool, program->module_count),
                              g_new0(const struct function *, program->function_count + 1)};
    if (!earlier.program || unit_level(earlier.program) != unit->level)
        return earlier;
    g_autoptr(GHashTable) by_digest = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t m = 0; m < earlier.program->module_count; m++)
        g_hash_table_insert(by_digest, &earlier.program->modules[m].digest, &earlier.program->modules[m]);
    for (uint32_t m = 0; m < program->module_count; m++) {
        struct span functions = program->modules[m].functions;
        const struct module *was = g_hash_table_lookup(by_digest, &program->modules[m].digest);
        earlier.unchanged[m] = was && take_module(unit, functions, &earlier, was->functions);
        for (uint32_t f = functions.first; f < span_end(functions) && !earlier.unchanged[m]; f++)
            earlier.previous[f] = NULL;
    }
    return earlier;
}

void earlier_clear(struct earlier *earlier)
{
    program_free(earlier->program);
    g_free(earlier->unchanged);
    g_free((void *)earlier->previous);
}
