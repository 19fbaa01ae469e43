/* What the linker will make of the modules: which copy of each function it keeps, and what is in use. */
#include "callgraph/graph/graph.h"

#include <string.h>

static bool is_global(const struct function *function)
{
    return function->linkage == LINKAGE_EXTERNAL || function->linkage == LINKAGE_LINKONCE;
}

/* Gives whether the program has a `main`. */
static bool find_definitions(struct graph *graph)
{
    const struct program *program = graph->program;
    g_autoptr(GHashTable) first = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t f = program->function_count; f-- > 0;)
        if (graph_simulates(graph, program->functions[f].module) && is_global(&program->functions[f]))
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

static void find_namesakes(struct graph *graph)
{
    const struct program *program = graph->program;
    /* Names are interned, so they can be compared as pointers. */
    g_autoptr(GHashTable) first = g_hash_table_new(NULL, NULL);
    for (uint32_t f = 0; f < program->function_count; f++) {
        const struct function *function = &program->functions[f];
        graph->functions[f].namesake = f;
        if (!function_defined(function) || !graph_simulates(graph, function->module))
            continue;
        uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(first, function->name));
        if (found)
            graph->functions[f].namesake = found - 1;
        else
            g_hash_table_insert(first, (char *)function->name, GUINT_TO_POINTER(f + 1));
        graph->functions[graph->functions[f].namesake].namesakes_flags |= function_own_size_flags(program, f);
    }
}

static void find_homes(struct graph *graph)
{
    graph->home = g_new(uint32_t, graph->profile->name_count + 1);
    memset(graph->home, 0xff, graph->profile->name_count * sizeof *graph->home);
    for (uint32_t f = graph->program->function_count; f-- > 0;) {
        const struct function *function = &graph->program->functions[f];
        uint32_t name = graph->functions[f].own_name;
        if (name == NONE || !function_defined(function) || !graph_simulates(graph, function->module))
            continue;
        /* An available_externally copy will do if the real definition is in a library. */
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

/* `closed` says that only the program's own code can call its external functions. */
static bool is_exported(const struct graph *graph, uint32_t id, bool closed)
{
    const struct function *function = &graph->program->functions[id];
    bool visible = !closed && !(function->flags & FUNCTION_HIDDEN);
    if (function->linkage != LINKAGE_EXTERNAL)
        return function->linkage == LINKAGE_KEPT ||
               (visible && function->linkage == LINKAGE_LINKONCE && function->flags & FUNCTION_VARIABLE);
    return visible || !strcmp(function->name, "main") ||
           called_from_outside(graph, graph->functions[id].own_name);
}

static void find_bodies(struct graph *graph)
{
    const struct function *functions = graph->program->functions;
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        struct graph_function *function = &graph->functions[f];
        uint32_t owner = functions[f].owner;
        function->body = functions[owner].variants || function->definition == NONE
                             ? owner
                             : functions[function->definition].owner;
        function->aliased = functions[function->body].name != functions[f].name;
        function->in_other_binary =
            functions[f].linkage == LINKAGE_DECLARED &&
            function_binary(graph->program, f) != function_binary(graph->program, function->body);
        /* The profile knows a function by its own name, whatever the call says. */
        if (function->aliased)
            function->callee_name = graph->functions[function->body].callee_name;
        function->frame_name = functions[function->body].debug_name
                                   ? graph->functions[function->body].frame_name
                                   : function->callee_name;
    }
    graph->linker_symbols = g_new(uint32_t, graph->program->function_count + 1);
    for (uint32_t f = 0; f < graph->program->function_count; f++)
        graph->linker_symbols[f] = graph->functions[graph->functions[f].body].definition;
}

static void reach(struct graph *graph, Uint32Array *pending, uint32_t function, bool pin)
{
    uint32_t id = function == NONE ? NONE : graph->functions[function].definition;
    if (id == NONE)
        return;
    graph->functions[id].pinned |= pin;
    if (!graph->functions[id].live)
        array_push(pending, id);
    graph->functions[id].live = true;
}

void graph_link(struct graph *graph, struct link_options options)
{
    const struct program *program = graph->program;
    graph->link_only = true;
    for (uint32_t m = 0; m < program->module_count; m++)
        graph->link_only &= program->modules[m].phase == PHASE_LINK;
    bool known = program->source == FACTS_FROM_IR || program->source == FACTS_FROM_FILE;
    bool closed = find_definitions(graph) && known && !options.export_dynamic;
    find_namesakes(graph);
    find_homes(graph);
    find_bodies(graph);

    g_autoptr(Uint32Array) pending = array_new(Uint32Array);
    for (uint32_t f = 0; f < program->function_count; f++) {
        struct graph_function *function = &graph->functions[f];
        const struct function *facts = &program->functions[f];
        if (!graph_simulates(graph, facts->module) || function->definition != f)
            continue;
        bool never_dropped = facts->linkage == LINKAGE_EXTERNAL ||
                             (facts->linkage == LINKAGE_LINKONCE && facts->flags & FUNCTION_VARIABLE);
        function->exported = is_exported(graph, f, closed);
        function->root = function->exported ||
                         (never_dropped && !link_drops_unused(options, &program->modules[facts->module]));
        if (function->root)
            reach(graph, pending, f, true);
    }
    while (pending->len) {
        const struct function *function = &program->functions[array_pop(pending)];
        for (uint32_t i = 0; i < function->ref_count; i++)
            reach(graph, pending, function->refs[i], true);
        for (uint32_t i = 0; i < function->call_count; i++)
            reach(graph, pending, function->body[i].callee, false);
    }
}
