/* Most of a C++ module is inline functions that other modules have too. Each is priced once. */
#include "importer/source/source.h"

/* Names are interned, and a static's name means another function in each module. */
static bool same_symbol(const struct program *program, uint32_t a, uint32_t b)
{
    if (a == NONE || b == NONE)
        return a == b;
    const struct function *left = &program->functions[a], *right = &program->functions[b];
    return left->name == right->name && left->linkage != LINKAGE_LOCAL && right->linkage != LINKAGE_LOCAL;
}

static bool same_body(const struct program *program, const struct function *a, const struct function *b)
{
    bool same = function_defined(b) && a->size == b->size && a->flags == b->flags &&
                a->checksum == b->checksum && a->attribute_set == b->attribute_set &&
                a->block_count == b->block_count && a->call_count == b->call_count &&
                a->ref_count == b->ref_count && a->scope_count == b->scope_count;
    for (uint32_t i = 0; same && i < a->call_count; i++)
        same = same_symbol(program, a->body[i].callee, b->body[i].callee) &&
               a->calls[i].place.offset == b->calls[i].place.offset;
    for (uint32_t i = 0; same && i < a->ref_count; i++)
        same = same_symbol(program, a->refs[i], b->refs[i]);
    return same;
}

/*
 * A function can share an earlier body only if the functions that it calls do too. Clears the `originals`
 * that break this rule, and gives whether there were any.
 */
static bool follow_callees(const struct source *source, uint32_t *originals, GHashTable *owners)
{
    const struct program *program = source->program;
    bool changed = false;
    for (uint32_t f = program->function_count; f-- > source->first;) {
        const struct function *function = &program->functions[f];
        for (uint32_t i = 0; i < function->call_count && originals[f - source->first] != NONE; i++) {
            uint32_t callee = function->body[i].callee;
            if (callee != NONE && function_defined(&program->functions[callee]) &&
                originals[callee - source->first] == NONE &&
                g_hash_table_contains(owners, program->functions[callee].name)) {
                originals[f - source->first] = NONE;
                changed = true;
            }
        }
    }
    return changed;
}

void source_share(struct source *source, GHashTable *owners)
{
    struct program *program = source->program;
    g_autofree uint32_t *originals = g_new(uint32_t, program->function_count - source->first + 1);
    for (uint32_t f = source->first; f < program->function_count; f++) {
        const struct function *function = &program->functions[f];
        uint32_t first = GPOINTER_TO_UINT(g_hash_table_lookup(owners, function->name)) - 1;
        bool same = first != NONE && function_defined(function) && function->linkage != LINKAGE_LOCAL &&
                    same_body(program, function, &program->functions[first]);
        originals[f - source->first] = same ? first : NONE;
    }
    while (follow_callees(source, originals, owners))
        continue;
    for (uint32_t f = source->first; f < program->function_count; f++) {
        const struct function *function = &program->functions[f];
        if (originals[f - source->first] != NONE)
            program_share(program, f, originals[f - source->first]);
        else if (function_is_alias(program, f))
            program->functions[f].owner = program->functions[function->owner].owner;
        bool has_body = function_defined(function) || function_is_alias(program, f);
        if (has_body && function->linkage != LINKAGE_LOCAL && !g_hash_table_contains(owners, function->name))
            g_hash_table_insert(owners, (char *)function->name, GUINT_TO_POINTER(f + 1));
    }
}
