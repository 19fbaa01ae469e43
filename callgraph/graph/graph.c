/* Builds the graph, and finds a call by its place in the profile. */
#include "callgraph/graph/graph.h"

#include "callgraph/profile/summary_builder.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* With fewer contexts than this, a name's are merged as fast one by one as from a pool. */
enum { LEAST_POOL = 16 };

static int anchor_order(const void *left, const void *right)
{
    const struct anchor *a = left, *b = right;
    if (a->scope != b->scope)
        return COMPARE(a->scope, b->scope);
    return a->location != b->location ? COMPARE(a->location, b->location) : COMPARE(a->index, b->index);
}

static void add_anchors(struct graph *graph, uint32_t id, AnchorArray *anchors, Uint32Array *scope_names)
{
    const struct function *function = &graph->program->functions[id];
    uint32_t first = anchors->len;
    graph->functions[id].first_scope = scope_names->len;
    /* A copy has its owner's calls. */
    if (function->owner < id && function_defined(function)) {
        graph->functions[id].anchors = graph->functions[function->owner].anchors;
        graph->functions[id].first_scope = graph->functions[function->owner].first_scope;
        return;
    }
    for (uint32_t i = 0; i < function->scope_count; i++) {
        const struct scope *scope = &function->scopes[i];
        size_t length = name_canonical_length(scope->name, ELIDE_SELECTED, graph->profile->unique_names);
        struct anchor anchor = {graph_location(graph, &scope->place), scope->parent,
                                profile_find_name(graph->profile, scope->name, length), i, ANCHOR_SCOPE};
        array_push(anchors, anchor);
        array_push(scope_names, anchor.name);
    }
    for (uint32_t i = 0; i < function->call_count; i++) {
        const struct call *call = &function->calls[i];
        uint32_t callee = function->body[i].callee;
        struct anchor anchor = {graph_location(graph, &call->place), call->scope,
                                callee == NONE ? NONE : graph->functions[callee].callee_name, i,
                                callee == NONE ? ANCHOR_INDIRECT : ANCHOR_DIRECT};
        if (graph_counts_call(graph, call))
            array_push(anchors, anchor);
    }
    graph->functions[id].anchors = (struct span){first, anchors->len - first};
    if (anchors->len > first)
        qsort(anchors->at + first, anchors->len - first, sizeof(struct anchor), anchor_order);
}

static void index_anchors(struct graph *graph)
{
    AnchorArray *anchors = array_new(AnchorArray);
    Uint32Array *scope_names = array_new(Uint32Array);
    for (uint32_t f = 0; f < graph->program->function_count; f++)
        add_anchors(graph, f, anchors, scope_names);
    graph->anchors = array_steal(anchors);
    graph->scope_names = array_steal(scope_names);
}

const struct anchor *graph_anchor(const struct graph *graph, uint32_t function, uint32_t scope,
                                  const struct flow *flow)
{
    const struct anchor wanted = {.location = flow->location, .scope = scope}, *fallback = NULL;
    uint32_t low = graph->functions[function].anchors.first,
             end = span_end(graph->functions[function].anchors);
    /* Several calls may share a location, so this finds the first, as bsearch() would not. */
    for (uint32_t high = end; low < high;) {
        uint32_t middle = low + ((high - low) / 2);
        if (anchor_order(&graph->anchors[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < end && graph->anchors[low].scope == scope && graph->anchors[low].location == flow->location;
         low++) {
        const struct anchor *anchor = &graph->anchors[low];
        if (anchor->name == flow->name && anchor->kind != ANCHOR_INDIRECT)
            return anchor;
        if (!fallback && (anchor->kind == ANCHOR_INDIRECT || flow->name == NONE))
            fallback = anchor;
    }
    return fallback;
}

static void hash_names(struct graph *graph)
{
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        const char *name = graph->program->functions[graph->functions[f].body].name;
        graph->functions[f].name_hash = XXH3_64bits(name, strlen(name));
    }
}

struct graph *graph_build(const struct profile *profile, const struct program *program,
                          struct link_options options, struct salvage_options salvage)
{
    struct graph *graph = g_new0(struct graph, 1);
    graph->profile = profile;
    graph->program = program;
    graph->summaries[0] = summary_compute(profile, false);
    graph->summaries[1] = profile->context_sensitive ? summary_compute(profile, true) : graph->summaries[0];
    graph_match(graph, salvage);
    graph_link(graph, options);
    hash_names(graph);
    index_anchors(graph);
    graph_order(graph);
    graph_trace_flows(graph);
    graph_count_calls(graph);
    graph_weigh_blocks(graph);
    graph->pools = pools_new(graph, LEAST_POOL);
    return graph;
}

void graph_free(struct graph *graph)
{
    if (!graph)
        return;
    for (uint32_t m = 0; m < graph->program->module_count; m++)
        array_unref(graph->orders[m]);
    g_free((void *)graph->orders);
    array_unref(graph->program_order);
    array_unref(graph->outermost);
    array_unref(graph->name_order);
    pools_free(graph->pools);
    g_free(graph->context_counts);
    g_ptr_array_unref(graph->inferred);
    g_free(graph->call_counts);
    graph_unmatch(graph);
    g_free(graph->linker_symbols);
    g_free(graph->home);
    g_free(graph->anchors);
    g_free(graph->scope_names);
    g_free(graph->flows);
    g_free(graph->context_flows);
    g_free(graph->hottest_below);
    g_free(graph->reentries);
    g_free(graph);
}
