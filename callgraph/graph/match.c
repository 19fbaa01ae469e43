/* Matches the program's functions with the profile's names, as the sample loader does. */
#include "callgraph/graph/match.h"

#include "callgraph/graph/salvage.h"

#include <string.h>

static uint32_t name_for(const struct graph *graph, const char *text, enum elision elision)
{
    return profile_find_name(graph->profile, text,
                             name_canonical_length(text, elision, graph->profile->unique_names));
}

/*
 * A program with estimated facts took its names from a profile, so no suffix is cut, and some may be hashes.
 */
static uint32_t estimated_name(const struct graph *graph, const char *text)
{
    const struct profile *profile = graph->profile;
    return profile_find_guid(profile,
                             profile->hashed_names ? name_as_guid(text) : name_guid(text, strlen(text)));
}

static void match_function(struct graph *graph, uint32_t id)
{
    const struct function *function = &graph->program->functions[id];
    struct graph_function *match = &graph->functions[id];
    if (graph->program->source == FACTS_GUESSED || graph->program->source == FACTS_FROM_ELF) {
        match->own_name = match->callee_name = estimated_name(graph, function->name);
    } else if (function->flags & FUNCTION_VARIABLE) {
        match->own_name = match->callee_name = NONE;
    } else {
        match->own_name = name_for(graph, function->name, function->elision);
        match->callee_name = name_for(graph, function->name, ELIDE_SELECTED);
    }
    match->frame_name = function->debug_name ? name_for(graph, function->debug_name, ELIDE_SELECTED) : NONE;
    if (match->own_name == NONE || !function->checksum)
        return;
    uint64_t checksum = profile_checksum(graph->profile, match->own_name);
    match->stale = checksum && checksum != function->checksum;
}

static int symbol_order(const void *left, const void *right)
{
    const struct graph_symbol *a = left, *b = right;
    return a->module != b->module ? COMPARE(a->module, b->module) : COMPARE(a->name, b->name);
}

/*
 * If several functions have one name once their suffixes are cut, the loader finds only the one that never
 * had a suffix.
 */
static uint32_t resolve_clash(const struct graph *graph, const struct graph_symbol *symbols, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (count == 1 || name_for(graph, graph->program->functions[symbols[i].function].name, ELIDE_NONE) ==
                              symbols[i].name)
            return symbols[i].function;
    return NONE;
}

static void index_symbols(struct graph *graph)
{
    struct graph_symbol *symbols = graph->symbols;
    uint32_t count = graph->symbol_count = 0;
    for (uint32_t f = 0; f < graph->program->function_count; f++)
        if (graph->functions[f].own_name != NONE)
            symbols[count++] =
                (struct graph_symbol){graph->program->functions[f].module, graph->functions[f].own_name, f};
    qsort(symbols, count, sizeof *symbols, symbol_order);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !symbol_order(&symbols[first], &symbols[end]))
            end++;
        struct graph_symbol symbol = symbols[first];
        symbol.function = resolve_clash(graph, &symbols[first], end - first);
        symbols[graph->symbol_count++] = symbol;
    }
}

uint32_t graph_symbol(const struct graph *graph, uint32_t module, uint32_t name)
{
    const struct graph_symbol wanted = {module, name, NONE};
    const struct graph_symbol *found =
        bsearch(&wanted, graph->symbols, graph->symbol_count, sizeof wanted, symbol_order);
    return found ? found->function : NONE;
}

void graph_add_module_names(const struct graph *graph, const struct module *module, Uint32Array *names)
{
    bool usable = !graph->profile->probe_based || module->probes;
    for (uint32_t f = module->functions.first; f < span_end(module->functions); f++) {
        const struct function *function = &graph->program->functions[f];
        const struct graph_function *match = &graph->functions[f];
        if (usable && function_defined(function) && match->own_name != NONE && !match->stale)
            array_push(names, match->own_name);
        /* A function may exist only as code that is already inlined elsewhere. */
        for (uint32_t s = 0; s < function->scope_count; s++) {
            uint32_t name = name_for(graph, function->scopes[s].name, ELIDE_SELECTED);
            if (name != NONE)
                array_push(names, name);
        }
    }
}

bool *graph_matched_names(const struct graph *graph)
{
    bool *matched = g_new0(bool, graph->profile->name_count + 1);
    g_autoptr(Uint32Array) names = array_new(Uint32Array);
    for (uint32_t m = 0; m < graph->program->module_count; m++) {
        graph_add_module_names(graph, &graph->program->modules[m], array_resize(names, 0));
        for (guint i = 0; i < names->len; i++)
            matched[names->at[i]] = true;
    }
    return matched;
}

static void count_matched_samples(struct graph *graph)
{
    const struct profile *profile = graph->profile;
    g_autofree bool *matched = graph_matched_names(graph);
    for (uint32_t c = 1; c < profile->context_count; c++) {
        uint64_t samples = profile_own_samples(profile, c);
        graph->samples = count_add(graph->samples, samples);
        graph->matched_samples =
            count_add(graph->matched_samples, matched[profile->contexts[c].name] ? samples : 0);
    }
}

void graph_match(struct graph *graph, struct salvage_options salvage)
{
    graph->functions = g_new0(struct graph_function, graph->program->function_count);
    graph->symbols = g_new(struct graph_symbol, graph->program->function_count + 1);
    for (uint32_t f = 0; f < graph->program->function_count; f++)
        match_function(graph, f);
    index_symbols(graph);
    graph_salvage(graph, salvage);
    if (graph->salvage.renamed_functions)
        index_symbols(graph);
    count_matched_samples(graph);
}

void graph_unmatch(struct graph *graph)
{
    g_free(graph->functions);
    g_free(graph->symbols);
    g_clear_pointer(&graph->moved, g_hash_table_unref);
}

void restore_names_from_program(struct profile *profile, const struct program *program)
{
    for (uint32_t f = 0; profile->hashed_names && f < program->function_count; f++) {
        const struct function *function = &program->functions[f];
        profile_restore_name(profile, function->name);
        for (uint32_t s = 0; s < function->scope_count; s++)
            profile_restore_name(profile, function->scopes[s].name);
    }
}
