/* The order of each module's functions. It depends on how much of the profile the compiler loads. */
#include "callgraph/graph/graph.h"
#include "callgraph/graph/top_down.h"

struct selection {
    const struct profile *profile;
    Uint32Array *contexts;
    bool *listed, *sampled;
};

static void list(struct selection *selection, uint32_t context)
{
    if (!selection->listed[context])
        array_push(selection->contexts, context);
    selection->listed[context] = true;
}

/*
 * From extbinary, LLVM loads only the profiles of the module's own functions, with all that is under them.
 * The frames above them exist, but without samples.
 */
static void select_for_module(struct selection *selection, const struct graph *graph,
                              const struct module *module)
{
    const struct profile *profile = selection->profile;
    for (uint32_t f = module->functions.first; f < span_end(module->functions); f++) {
        uint32_t name = graph->functions[f].own_name;
        struct span own = name == NONE ? (struct span){0, 0} : profile->names[name].contexts;
        for (uint32_t i = own.first; i < span_end(own); i++) {
            const struct context *context = &profile->contexts[profile->contexts_by_name[i]];
            if (profile->context_sensitive ? context->has_samples : context->parent == ROOT_CONTEXT)
                list(selection, profile->contexts_by_name[i]);
        }
    }
    for (guint i = 0; i < selection->contexts->len; i++) {
        uint32_t context = selection->contexts->at[i];
        selection->sampled[context] = true;
        for (uint32_t c = profile->contexts[context].children.first;
             c < span_end(profile->contexts[context].children); c++)
            list(selection, c);
    }
    for (guint i = 0; i < selection->contexts->len; i++) {
        uint32_t parent = profile->contexts[selection->contexts->at[i]].parent;
        if (parent != ROOT_CONTEXT)
            list(selection, parent);
    }
}

static void clear(struct selection *selection)
{
    while (selection->contexts->len) {
        uint32_t context = array_pop(selection->contexts);
        selection->listed[context] = selection->sampled[context] = false;
    }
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
        uint32_t name = names->at[i], context = profile_find_child(graph->profile, ROOT_CONTEXT, 0, name);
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
    g_autofree bool *listed = g_new0(bool, profile->context_count);
    g_autofree bool *sampled = g_new0(bool, profile->context_count);
    g_autoptr(Uint32Array) contexts = array_new(Uint32Array);
    struct selection selection = {profile, contexts, listed, sampled};
    bool selective = profile->format == PROFILE_EXTBINARY;
    graph->name_order = profile_order(profile, NULL, NULL, 0);
    rank_names(rank, array_ref(graph->name_order));
    order_program(graph, rank);

    graph->orders = g_new(Uint32Array *, graph->program->module_count);
    for (uint32_t m = 0; m < graph->program->module_count; m++) {
        if (selective && graph_simulates(graph, m)) {
            select_for_module(&selection, graph, &graph->program->modules[m]);
            rank_names(rank, profile_order(profile, contexts, sampled, 0));
            clear(&selection);
        }
        graph->orders[m] = functions_in_order(graph, m, rank);
    }
}
