#include "callgraph/program/program.h"

#include <string.h>

struct program *program_new(enum facts_source source)
{
    struct program *program = g_new0(struct program, 1);
    program->source = source;
    program->module_store = array_new(ModuleArray);
    program->function_store = array_new(FunctionArray);
    program->strings = g_string_chunk_new(1 << 16);
    return program;
}

/* Frees all that copies share. */
static void free_description(struct function *function)
{
    for (uint32_t i = 0; i < function->variant_count; i++) {
        if (!function->variants[i].whole)
            g_free(function->variants[i].steps);
        g_free(function->variants[i].feeds.all);
    }
    g_free(function->feeds.all);
    g_free(function->variants);
    g_free(function->calls);
    g_free(function->scopes);
    g_free(function->blocks);
    g_free(function->locations);
    g_free(function->jumps);
}

void program_free(struct program *program)
{
    if (!program)
        return;
    for (uint32_t i = 0; i < program->function_count; i++) {
        if (program->functions[i].owner == i || !function_defined(&program->functions[i]))
            free_description(&program->functions[i]);
        g_free(program->functions[i].body);
        g_free(program->functions[i].refs);
    }
    array_unref(program->module_store);
    array_unref(program->function_store);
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
    program->modules = array_push(program->module_store, module)->at;
    return &program->modules[program->module_count++];
}

uint32_t program_add_function(struct program *program, const char *name)
{
    struct function function = {.name = program_text(program, name),
                                .module = program->module_count - 1,
                                .owner = program->function_count,
                                .linkage = LINKAGE_DECLARED};
    program->functions = array_push(program->function_store, function)->at;
    program->modules[function.module].functions.count++;
    return program->function_count++;
}

void program_share(struct program *program, uint32_t copy, uint32_t owner)
{
    struct function *function = &program->functions[copy], own = *function;
    free_description(&own);
    *function = program->functions[owner];
    function->module = own.module;
    function->linkage = own.linkage;
    function->body = own.body;
    function->refs = own.refs;
}

bool function_conflicts(const struct function *caller, const struct function *callee)
{
    return caller->attribute_set && callee->conflicts && *callee->conflicts &&
           strstr(callee->conflicts, caller->attribute_set);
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
        .simplified_cost = (int32_t)MIN(cost, INT32_MAX),
        .growth = (int32_t)function->size - CALL_AND_RETURN,
        .share = 100,
        .exit_block = function->block_count ? function->block_count - 1 : 0,
        .single_block = function->block_count <= 1,
        .whole = true,
        .step_count = function->call_count,
        .steps = function->body,
    };
    if (function->flags & FUNCTION_ALWAYS_INLINE)
        variant.verdict = VERDICT_ALWAYS;
    if (function->flags & FUNCTION_NOINLINE)
        variant.verdict = VERDICT_NEVER;
    variant.simplified_verdict = variant.verdict;
    return variant;
}

void function_estimate_variant(struct function *function)
{
    function->variants = g_renew(struct variant, function->variants, 1);
    function->variant_count = 1;
    function->variants[0] = variant_estimate(function);
}

bool modules_share_crate(const struct module *a, const struct module *b)
{
    const char *unit = g_strrstr(a->name, "-cgu.");
    return !unit || !strncmp(a->name, b->name, (size_t)(unit - a->name) + 1);
}
