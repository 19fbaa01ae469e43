/*
 * The order of each module's functions. It depends on how much of the profile the compiler loads. From text,
 * that is all of it. From extbinary, each module loads its own part, and so has a call graph of its own.
 *
 * An inline function from a header may be in every module, and have contexts under callers in all of them.
 * To build each module's graph from those contexts would take time in the square of the number of modules.
 * So the subgraph that such a name brings in is found once, and a module's graph is a union of subgraphs.
 */
#include "callgraph/graph/graph.h"
#include "callgraph/graph/top_down.h"

/* A name's subgraph is cached if this many modules have the name, and it has this many contexts. */
enum { LEAST_SHARED = 16 };

/* The contexts that the compiler loads for some names. */
struct selection {
    const struct profile *profile;
    struct profile_part part;
    bool *listed; /* for each context */
};

static void list(struct selection *selection, uint32_t context)
{
    if (!selection->listed[context])
        array_push(selection->part.contexts, context);
    selection->listed[context] = true;
}

static void list_own_profiles(struct selection *selection, const struct name *name)
{
    const struct profile *profile = selection->profile;
    if (!profile->context_sensitive) {
        if (name->outermost != NONE)
            list(selection, name->outermost);
        return;
    }
    for (uint32_t i = name->contexts.first; i < span_end(name->contexts); i++)
        if (profile->contexts[profile->contexts_by_name[i]].has_samples)
            list(selection, profile->contexts_by_name[i]);
}

/*
 * From extbinary, LLVM loads only the profiles of the module's own functions, with all that is under them.
 * The frames above them exist, but without samples.
 */
static void select_contexts(struct selection *selection, const uint32_t *names, uint32_t count)
{
    const struct profile *profile = selection->profile;
    while (selection->part.contexts->len) {
        uint32_t context = array_pop(selection->part.contexts);
        selection->listed[context] = selection->part.sampled[context] = false;
    }
    for (uint32_t n = 0; n < count; n++)
        list_own_profiles(selection, &profile->names[names[n]]);
    for (guint i = 0; i < selection->part.contexts->len; i++) {
        uint32_t context = selection->part.contexts->at[i];
        selection->part.sampled[context] = true;
        for (uint32_t c = profile->contexts[context].children.first;
             c < span_end(profile->contexts[context].children); c++)
            list(selection, c);
    }
    for (guint i = 0; i < selection->part.contexts->len; i++) {
        uint32_t parent = profile->contexts[selection->part.contexts->at[i]].parent;
        if (parent != ROOT_CONTEXT)
            list(selection, parent);
    }
}

struct orderer {
    struct selection selection;
    uint32_t *module_counts;      /* for each name, how many modules have it */
    Subgraph **cached;            /* for each name; NULL until it is needed */
    struct profiled_graph *whole; /* NULL until it is needed */
};

static struct orderer orderer_new(const struct graph *graph)
{
    const struct profile *profile = graph->profile;
    struct orderer orderer = {.selection = {profile,
                                            {array_new(Uint32Array), g_new0(bool, profile->context_count),
                                             g_new0(uint32_t, profile->name_count + 1)},
                                            g_new0(bool, profile->context_count)},
                              .module_counts = g_new0(uint32_t, profile->name_count + 1),
                              .cached = g_new0(Subgraph *, profile->name_count + 1)};
    for (uint32_t i = 0; i < graph->symbol_count; i++)
        orderer.module_counts[graph->symbols[i].name]++;
    return orderer;
}

static void orderer_clear(struct orderer *orderer)
{
    array_unref(orderer->selection.part.contexts);
    g_free(orderer->selection.listed);
    g_free(orderer->selection.part.sampled);
    g_free(orderer->selection.part.places);
    g_free(orderer->module_counts);
    for (uint32_t name = 0; name < orderer->selection.profile->name_count; name++)
        array_unref(orderer->cached[name]);
    g_free((void *)orderer->cached);
    profiled_graph_free(orderer->whole);
}

/* From a nested profile, a name loads only one top-level profile, which does not grow with its callers. */
static bool is_widely_shared(const struct orderer *orderer, uint32_t name)
{
    const struct profile *profile = orderer->selection.profile;
    return profile->context_sensitive && orderer->module_counts[name] >= LEAST_SHARED &&
           profile->names[name].contexts.count >= LEAST_SHARED;
}

static Subgraph *subgraph_of(struct orderer *orderer, const uint32_t *names, uint32_t count)
{
    if (!orderer->whole)
        orderer->whole = profiled_graph_new(orderer->selection.profile);
    select_contexts(&orderer->selection, names, count);
    return profiled_graph_part(orderer->whole, orderer->selection.part.contexts);
}

/* NULL if none of the names is widely shared, or if the order needs weights that subgraphs lack. */
static Uint32Array *order_by_subgraphs(struct orderer *orderer, const Uint32Array *names)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(array_unref);
    g_autoptr(Uint32Array) others = array_new(Uint32Array);
    for (guint i = 0; i < names->len; i++) {
        uint32_t name = names->at[i];
        if (!is_widely_shared(orderer, name)) {
            array_push(others, name);
            continue;
        }
        if (!orderer->cached[name])
            orderer->cached[name] = subgraph_of(orderer, &name, 1);
        g_ptr_array_add(parts, array_ref(orderer->cached[name]));
    }
    if (!parts->len)
        return NULL;
    g_ptr_array_add(parts, subgraph_of(orderer, others->at, others->len));
    return profiled_graph_order(orderer->whole, parts, names);
}

/*
 * Gives a top-down order that has each of the module's names that it loads a context of. The loader finds no
 * samples for its other names, so their order does not matter.
 */
static Uint32Array *order_module(struct orderer *orderer, const struct graph *graph,
                                 const struct module *module)
{
    g_autoptr(Uint32Array) names = array_new(Uint32Array);
    for (uint32_t f = module->functions.first; f < span_end(module->functions); f++)
        if (graph->functions[f].own_name != NONE)
            array_push(names, graph->functions[f].own_name);
    Uint32Array *order = order_by_subgraphs(orderer, names);
    if (order)
        return order;
    select_contexts(&orderer->selection, names->at, names->len);
    return profile_part_order(graph->profile, &orderer->selection.part);
}

static int by_rank(const void *a, const void *b, void *data)
{
    const uint32_t *rank = data;
    return COMPARE(rank[*(const uint32_t *)a], rank[*(const uint32_t *)b]);
}

static void rank_names(uint32_t *rank, Uint32Array *names)
{
    for (guint i = 0; i < names->len; i++)
        rank[names->at[i]] = i;
    array_unref(names);
}

static Uint32Array *functions_in_order(const struct graph *graph, uint32_t index, uint32_t *rank)
{
    const struct module *module = &graph->program->modules[index];
    Uint32Array *order = array_new(Uint32Array);
    for (uint32_t f = module->functions.first; f < span_end(module->functions); f++) {
        uint32_t name = graph->functions[f].own_name;
        if (name != NONE && function_defined(&graph->program->functions[f]) &&
            graph_simulates(graph, index) && graph_symbol(graph, index, name) == f)
            array_push(order, name);
    }
    array_sort_with_data(order, by_rank, rank);
    for (guint i = 0; i < order->len; i++)
        order->at[i] = graph_symbol(graph, index, order->at[i]);
    return order;
}

static void order_program(struct graph *graph, uint32_t *rank)
{
    const Uint32Array *names = graph->name_order;
    graph->program_order = array_new(Uint32Array);
    graph->outermost = array_new(Uint32Array);
    for (guint i = 0; i < names->len; i++) {
        uint32_t name = names->at[i], context = graph->profile->names[name].outermost;
        if (graph->home[name] != NONE)
            array_push(graph->program_order, graph->home[name]);
        if (context != NONE)
            array_push(graph->outermost, context);
    }
    for (uint32_t f = 0; f < graph->program->function_count; f++)
        graph->functions[f].rank =
            graph->functions[f].own_name == NONE ? NONE : rank[graph->functions[f].own_name];
}

void graph_order(struct graph *graph)
{
    const struct profile *profile = graph->profile;
    g_autofree uint32_t *rank = g_new0(uint32_t, profile->name_count + 1);
    struct orderer orderer = orderer_new(graph);
    bool selective = profile->format == PROFILE_EXTBINARY;
    graph->name_order = profile_order(profile, 0);
    rank_names(rank, array_ref(graph->name_order));
    order_program(graph, rank);

    graph->orders = g_new(Uint32Array *, graph->program->module_count);
    for (uint32_t m = 0; m < graph->program->module_count; m++) {
        if (selective && graph_simulates(graph, m))
            rank_names(rank, order_module(&orderer, graph, &graph->program->modules[m]));
        graph->orders[m] = functions_in_order(graph, m, rank);
    }
    orderer_clear(&orderer);
}
