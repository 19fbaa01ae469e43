/* What the linker will make of the modules: which copy of each function it keeps, and what is in use. */
#include "callgraph/graph/graph.h"

#include <string.h>

/* Given the dumps of an LTO link, the binary is made of those, and the compile step's only lead up to them.
 */
static bool *modules_in_binary(const struct program *program)
{
    bool linked = false, *chosen = g_new(bool, program->module_count);
    for (uint32_t m = 0; m < program->module_count; m++)
        linked |= program->modules[m].stage == STAGE_LINK;
    for (uint32_t m = 0; m < program->module_count; m++)
        chosen[m] = !linked || program->modules[m].stage == STAGE_LINK;
    return chosen;
}

static bool exported(const struct function *function)
{
    return function->linkage == LINKAGE_EXTERNAL || function->linkage == LINKAGE_ONCE;
}

/* Gives whether the program has a `main`. */
static bool find_definitions(struct graph *graph, const bool *in_binary)
{
    const struct program *program = graph->program;
    g_autoptr(GHashTable) first = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t f = program->function_count; f-- > 0;)
        if (in_binary[program->functions[f].module] && exported(&program->functions[f]))
            g_hash_table_insert(first, (char *)program->functions[f].name, GUINT_TO_POINTER(f + 1));
    for (uint32_t f = 0; f < program->function_count; f++) {
        const struct function *function = &program->functions[f];
        bool own = function->linkage == LINKAGE_LOCAL || function->linkage == LINKAGE_KEPT;
        graph->functions[f].definition =
            own ? f : GPOINTER_TO_UINT(g_hash_table_lookup(first, function->name)) - 1;
        for (uint32_t i = 0; i < function->ref_count; i++)
            graph->functions[function->refs[i]].refs++;
    }
    return g_hash_table_contains(first, "main");
}

static void find_homes(struct graph *graph, const bool *in_binary)
{
    graph->home = g_new(uint32_t, graph->profile->name_count + 1);
    memset(graph->home, 0xff, graph->profile->name_count * sizeof *graph->home);
    for (uint32_t f = graph->program->function_count; f-- > 0;) {
        const struct function *function = &graph->program->functions[f];
        uint32_t name = graph->functions[f].own_name;
        if (name == NONE || !function_defined(function) || !in_binary[function->module])
            continue;
        /* A copy for inlining will do if the real one is in a library. */
        bool kept = graph->functions[f].definition == f && graph_symbol(graph, function->module, name) == f;
        if (kept || graph->home[name] == NONE)
            graph->home[name] = f;
    }
}

/* The profile may show callers in code that we have no facts for. */
static bool called_from_outside(const struct graph *graph, uint32_t name)
{
    const struct profile *profile = graph->profile;
    struct span list = name == NONE ? (struct span){0, 0} : profile->names[name].contexts;
    for (uint32_t i = list.first; i < span_end(list); i++) {
        uint32_t parent = profile->contexts[profile->contexts_by_name[i]].parent;
        if (parent != ROOT_CONTEXT && graph->home[profile->contexts[parent].name] == NONE)
            return true;
    }
    return false;
}

static bool is_root(const struct graph *graph, uint32_t id, bool closed)
{
    const struct function *function = &graph->program->functions[id];
    if (function->linkage != LINKAGE_EXTERNAL)
        return function->linkage == LINKAGE_KEPT ||
               (!closed && function->linkage == LINKAGE_ONCE && function->flags & FUNCTION_VARIABLE);
    return !closed || !strcmp(function->name, "main") ||
           called_from_outside(graph, graph->functions[id].own_name);
}

static void reach(struct graph *graph, GArray *pending, uint32_t function, bool pin)
{
    uint32_t id = function == NONE ? NONE : graph->functions[function].definition;
    if (id == NONE)
        return;
    graph->functions[id].pinned |= pin;
    if (!graph->functions[id].live)
        g_array_append_val(pending, id);
    graph->functions[id].live = true;
}

void graph_link(struct graph *graph, bool gc_sections)
{
    const struct program *program = graph->program;
    g_autofree bool *in_binary = modules_in_binary(program);
    bool known = program->source == FACTS_FROM_IR || program->source == FACTS_FROM_FILE;
    bool closed = find_definitions(graph, in_binary) && known && gc_sections;
    find_homes(graph, in_binary);

    g_autoptr(GArray) pending = ARRAY_OF(uint32_t);
    for (uint32_t f = 0; f < program->function_count; f++) {
        struct graph_function *function = &graph->functions[f];
        function->root =
            in_binary[program->functions[f].module] && function->definition == f && is_root(graph, f, closed);
        if (function->root)
            reach(graph, pending, f, true);
    }
    while (pending->len) {
        const struct function *function = &program->functions[ARRAY_POP(pending, uint32_t)];
        for (uint32_t i = 0; i < function->ref_count; i++)
            reach(graph, pending, function->refs[i], true);
        for (uint32_t i = 0; i < function->call_count; i++)
            reach(graph, pending, function->body[i].callee, false);
    }
}
