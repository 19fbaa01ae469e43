#include "callgraph/program/program.h"

struct program *program_new(enum facts_source source)
{
    struct program *program = g_new0(struct program, 1);
    program->source = source;
    program->module_store = ARRAY_OF(struct module);
    program->function_store = ARRAY_OF(struct function);
    program->strings = g_string_chunk_new(1 << 16);
    return program;
}

static void function_free(struct function *function)
{
    for (uint32_t i = 0; i < function->variant_count; i++) {
        if (!function->variants[i].whole)
            g_free(function->variants[i].steps);
        g_free(function->variants[i].feeds.all);
    }
    g_free(function->feeds.all);
    g_free(function->variants);
    g_free(function->calls);
    g_free(function->body);
    g_free(function->scopes);
    g_free(function->blocks);
    g_free(function->locations);
    g_free(function->refs);
}

void program_free(struct program *program)
{
    if (!program)
        return;
    for (uint32_t i = 0; i < program->function_count; i++)
        function_free(&program->functions[i]);
    g_array_unref(program->module_store);
    g_array_unref(program->function_store);
    g_string_chunk_free(program->strings);
    g_free(program);
}

const char *program_text(struct program *program, const char *text)
{
    return text ? g_string_chunk_insert_const(program->strings, text) : NULL;
}

struct module *program_add_module(struct program *program, const char *name)
{
    struct module module = {.name = program_text(program, name), .functions.first = program->function_count};
    program->modules = (struct module *)g_array_append_val(program->module_store, module)->data;
    return &program->modules[program->module_count++];
}

uint32_t program_add_function(struct program *program, const char *name)
{
    struct function function = {.name = program_text(program, name),
                                .module = program->module_count - 1,
                                .linkage = LINKAGE_DECLARED};
    program->functions = (struct function *)g_array_append_val(program->function_store, function)->data;
    program->modules[function.module].functions.count++;
    return program->function_count++;
}

const struct step *variant_step(const struct function *function, const struct variant *variant, uint32_t call)
{
    if (!variant || variant->whole)
        return &function->body[call];
    for (uint32_t i = 0; i < variant->step_count; i++)
        if (variant->steps[i].call == call)
            return &variant->steps[i];
    return NULL;
}

struct variant variant_estimate(const struct function *function)
{
    /* All but the return are charged for, and the call that inlining removes is given back. */
    int64_t cost = (COST_INSTRUCTION * ((int64_t)function->size - 1)) - call_cost(function->parameters);
    for (uint32_t i = 0; i < function->call_count; i++)
        cost += call_cost(function->calls[i].arguments) - COST_INSTRUCTION;
    struct variant variant = {
        .cost = (int32_t)MIN(cost, INT32_MAX),
        .late_cost = (int32_t)MIN(cost, INT32_MAX),
        .growth = (int32_t)function->size - 2,
        .share = 100,
        .exit_block = function->block_count ? function->block_count - 1 : 0,
        .straight = function->block_count <= 1,
        .whole = true,
        .step_count = function->call_count,
        .steps = function->body,
    };
    if (function->flags & FUNCTION_ALWAYS_INLINE)
        variant.verdict = VERDICT_ALWAYS;
    if (function->flags & FUNCTION_NOINLINE)
        variant.verdict = VERDICT_NEVER;
    return variant;
}
