#include "callgraph/graph/top_down.h"

#include "callgraph/support/components.h"

struct edge {
    uint32_t from, to;
    uint64_t weight;
    bool in_tree;
};
DEFINE_ARRAY(EdgeArray, struct edge);

struct node {
    uint32_t name;
    struct span edges;
    uint32_t component;       /* 0 until its component is complete */
    uint32_t group, incoming; /* for the spanning tree */
    bool queued;
};

struct walk {
    struct node *nodes;
    struct edge *edges;
    Uint32Array *order;
    uint32_t components;
};

static void add_edge(EdgeArray *edges, uint32_t from, uint32_t to, uint64_t weight)
{
    struct edge edge = {from, to, weight, false};
    array_push(edges, edge);
}

static void add_context_edges(EdgeArray *edges, const struct profile *profile, uint32_t index,
                              const bool *sampled)
{
    const struct context *context = &profile->contexts[index], *parent = &profile->contexts[context->parent];
    if (context->parent != ROOT_CONTEXT) {
        uint64_t weight = context->entry;
        if (profile->context_sensitive) {
            const struct record *record = profile_find_record(profile, context->parent, context->location);
            bool both = context->has_samples && parent->has_samples && (!sampled || sampled[context->parent]);
            weight = both ? MAX(weight, profile_target_count(profile, record, context->name)) : 0;
        }
        add_edge(edges, parent->name, context->name, weight);
    }
    for (uint32_t r = context->records.first; r < span_end(context->records) && !profile->context_sensitive;
         r++)
        for (uint32_t t = profile->records[r].targets.first; t < span_end(profile->records[r].targets); t++)
            add_edge(edges, context->name, profile->targets[t].name, profile->targets[t].count);
}

static int edge_order(const void *left, const void *right)
{
    const struct edge *a = left, *b = right;
    return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->to, b->to);
}

static void add_up_repeats(EdgeArray *array, uint64_t least_weight)
{
    array_sort(array, edge_order);
    struct edge *edges = array->at;
    guint kept = 0;
    for (guint i = 0; i < array->len;) {
        struct edge sum = edges[i];
        for (i++; i < array->len && !edge_order(&sum, &edges[i]); i++)
            sum.weight = count_add(sum.weight, edges[i].weight);
        if (sum.weight >= least_weight)
            edges[kept++] = sum;
    }
    array_resize(array, kept);
}

static int name_order(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static uint32_t rank_of(const Uint32Array *names, uint32_t name)
{
    const uint32_t *found = bsearch(&name, names->at, names->len, sizeof name, name_order);
    return (uint32_t)(found - names->at);
}

/* Numbers the names in use from 0, in name order, and rewrites the edges with those numbers. */
static struct node *make_nodes(Uint32Array *names, EdgeArray *edge_array)
{
    struct edge *edges = edge_array->at;
    for (guint i = 0; i < edge_array->len; i++)
        array_push(names, edges[i].to);
    array_sort(names, name_order);
    guint count = 0;
    for (guint i = 0; i < names->len; i++)
        if (!count || names->at[count - 1] != names->at[i])
            names->at[count++] = names->at[i];
    array_resize(names, count);

    struct node *nodes = g_new0(struct node, count);
    for (uint32_t i = 0; i < count; i++)
        nodes[i] = (struct node){.name = names->at[i], .group = i};
    for (guint i = edge_array->len; i-- > 0;) {
        edges[i].from = rank_of(names, edges[i].from);
        edges[i].to = rank_of(names, edges[i].to);
        nodes[edges[i].from].edges = (struct span){i, nodes[edges[i].from].edges.count + 1};
    }
    return nodes;
}

static uint32_t group_of(struct node *nodes, uint32_t node)
{
    while (nodes[node].group != node)
        node = nodes[node].group = nodes[nodes[node].group].group;
    return node;
}

static int heaviest_first(const void *a, const void *b)
{
    return COMPARE((*(struct edge *const *)b)->weight, (*(struct edge *const *)a)->weight);
}

/* The component's own edges, heaviest first, with those of a maximum spanning tree marked. */
static GPtrArray *span_component(struct walk *walk, const Uint32Array *members)
{
    GPtrArray *inner = g_ptr_array_new();
    for (guint i = 0; i < members->len; i++) {
        const struct node *node = &walk->nodes[members->at[i]];
        for (uint32_t e = node->edges.first; e < span_end(node->edges); e++)
            if (walk->nodes[walk->edges[e].to].component == node->component)
                g_ptr_array_add(inner, &walk->edges[e]);
    }
    g_ptr_array_sort(inner, heaviest_first);
    for (guint i = 0; i < inner->len; i++) {
        struct edge *edge = inner->pdata[i];
        uint32_t from = group_of(walk->nodes, edge->from), to = group_of(walk->nodes, edge->to);
        edge->in_tree = from != to;
        walk->nodes[from].group = to;
        walk->nodes[edge->to].incoming += edge->in_tree;
    }
    return inner;
}

/* Puts the members of a cycle in an order that follows its heaviest edges. */
static void sort_component(struct walk *walk, Uint32Array *members)
{
    g_autoptr(GPtrArray) inner = span_component(walk, members);
    array_resize(members, 0);
    for (guint i = 0; i < inner->len; i++) {
        uint32_t from = ((struct edge *)inner->pdata[i])->from;
        if (!walk->nodes[from].incoming && !walk->nodes[from].queued)
            array_push(members, from);
        walk->nodes[from].queued = true;
    }
    for (guint i = 0; i < members->len; i++) {
        struct span edges = walk->nodes[members->at[i]].edges;
        for (uint32_t e = edges.first; e < span_end(edges); e++)
            if (walk->edges[e].in_tree && !--walk->nodes[walk->edges[e].to].incoming)
                array_push(members, walk->edges[e].to);
    }
}

/* The order is built bottom-up, and turned round at the end. */
static void complete_component(void *data, Uint32Array *members)
{
    struct walk *walk = data;
    walk->components++;
    for (guint i = 0; i < members->len; i++)
        walk->nodes[members->at[i]].component = walk->components;
    if (members->len > 1)
        sort_component(walk, members);
    for (guint i = members->len; i-- > 0;)
        array_push(walk->order, walk->nodes[members->at[i]].name);
}

static uint32_t follow(void *data, uint32_t node, uint32_t edge)
{
    const struct walk *walk = data;
    struct span edges = walk->nodes[node].edges;
    return edge < edges.count ? walk->edges[edges.first + edge].to : NONE;
}

Uint32Array *profile_order(const struct profile *profile, const Uint32Array *contexts, const bool *sampled,
                           uint64_t least_weight)
{
    g_autoptr(EdgeArray) edges = array_new(EdgeArray);
    g_autoptr(Uint32Array) names = array_new(Uint32Array);
    for (uint32_t i = 0; i < (contexts ? contexts->len : profile->context_count - 1); i++) {
        uint32_t context = contexts ? contexts->at[i] : i + 1;
        add_context_edges(edges, profile, context, sampled);
        if (contexts)
            array_push(names, profile->contexts[context].name);
    }
    for (uint32_t name = 0; name < profile->name_count && !contexts; name++)
        array_push(names, name);
    add_up_repeats(edges, least_weight);

    g_autofree struct node *nodes = make_nodes(names, edges);
    struct walk walk = {nodes, edges->at, array_new(Uint32Array), 0};
    components_visit(&(struct digraph){names->len, follow, complete_component, &walk});
    uint32_t *order = walk.order->at;
    for (guint low = 0, high = walk.order->len; low + 1 < high; low++, high--) {
        uint32_t swapped = order[low];
        order[low] = order[high - 1];
        order[high - 1] = swapped;
    }
    return walk.order;
}
