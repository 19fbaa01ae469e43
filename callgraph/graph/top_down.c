/*
 * The graph has a node for each name, and an edge from each caller to each of its callees. Tarjan's method
 * gives its strongly connected components bottom-up, and the order is the reverse of that. The members of a
 * cycle are ordered along a maximum spanning tree of its edges, found by Kruskal's method.
 */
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
    /* The rest is for ordering a cycle. */
    uint32_t component; /* the number of the last cycle that it was in, or 0 */
    uint32_t group;     /* its parent in the union-find forest */
    uint32_t incoming;  /* the edges of the spanning tree that enter it */
    bool queued;
};

/* In a subgraph's bit set, the nodes come first and the edges follow. */
struct profiled_graph {
    const struct profile *profile;
    uint32_t node_count;
    struct node *nodes;
    EdgeArray *edges;    /* sorted by both ends */
    uint32_t components; /* how many cycles all walks have ordered, so that no number is used twice */
};

struct walk {
    struct profiled_graph *graph;
    Uint32Array *order; /* bottom-up */

    /* These are for a walk over a subgraph. */
    const uint64_t *subgraph; /* a bit set; NULL for the whole graph */
    uint64_t *wanted;         /* a bit set of the nodes that are still to be ordered */
    uint32_t wanted_count;
    bool needs_weights; /* A cycle cannot be ordered by the whole graph's weights. */
};

enum { WORD_BITS = 64 };

static bool has_bit(const uint64_t *set, uint32_t bit)
{
    return set[bit / WORD_BITS] >> (bit % WORD_BITS) & 1;
}

static void flip_bit(uint64_t *set, uint32_t bit)
{
    set[bit / WORD_BITS] ^= (uint64_t)1 << (bit % WORD_BITS);
}

static bool has_edge(const struct walk *walk, uint32_t edge)
{
    return !walk->subgraph || has_bit(walk->subgraph, walk->graph->node_count + edge);
}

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

/* A counting sort by one end, which keeps the order of the edges that share it. */
static void sort_by_end(EdgeArray *edges, uint32_t node_count, bool by_from)
{
    g_autofree uint32_t *starts = g_new0(uint32_t, node_count + 1);
    g_autoptr(EdgeArray) unsorted = array_copy(edges);
    const struct edge *first = unsorted->at, *end = first + unsorted->len;
    for (const struct edge *edge = first; edge < end; edge++)
        starts[(by_from ? edge->from : edge->to) + 1]++;
    for (uint32_t node = 1; node < node_count; node++)
        starts[node] += starts[node - 1];
    for (const struct edge *edge = first; edge < end; edge++)
        edges->at[starts[by_from ? edge->from : edge->to]++] = *edge;
}

static void add_up_repeats(EdgeArray *array, uint32_t node_count, uint64_t least_weight)
{
    sort_by_end(array, node_count, false);
    sort_by_end(array, node_count, true);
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

/* It takes the edges over. Their ends are places in `names`. */
static struct profiled_graph *graph_of(const struct profile *profile, const Uint32Array *names,
                                       EdgeArray *edges, uint64_t least_weight)
{
    add_up_repeats(edges, names->len, least_weight);
    struct node *nodes = g_new(struct node, names->len);
    for (uint32_t i = 0; i < names->len; i++)
        nodes[i] = (struct node){.name = names->at[i]};
    for (guint i = edges->len; i-- > 0;)
        nodes[edges->at[i].from].edges = (struct span){i, nodes[edges->at[i].from].edges.count + 1};
    struct profiled_graph *graph = g_new(struct profiled_graph, 1);
    *graph = (struct profiled_graph){profile, names->len, nodes, edges, 0};
    return graph;
}

/* Every name is a node, so a node's number is its name. */
static struct profiled_graph *graph_of_all(const struct profile *profile, uint64_t least_weight)
{
    EdgeArray *edges = array_new(EdgeArray);
    g_autoptr(Uint32Array) names = array_new(Uint32Array);
    for (uint32_t context = 1; context < profile->context_count; context++)
        add_context_edges(edges, profile, context, NULL);
    for (uint32_t name = 0; name < profile->name_count; name++)
        array_push(names, name);
    return graph_of(profile, names, edges, least_weight);
}

static int ascending(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void list_name(Uint32Array *names, uint32_t *places, uint32_t name)
{
    if (places[name] >= names->len || names->at[places[name]] != name)
        places[name] = array_push(names, name)->len - 1;
}

/* Only the names in use are nodes, in name order. */
static struct profiled_graph *graph_of_part(const struct profile *profile, const struct profile_part *part)
{
    EdgeArray *edges = array_new(EdgeArray);
    g_autoptr(Uint32Array) names = array_new(Uint32Array);
    for (uint32_t i = 0; i < part->contexts->len; i++) {
        add_context_edges(edges, profile, part->contexts->at[i], part->sampled);
        list_name(names, part->places, profile->contexts[part->contexts->at[i]].name);
    }
    for (uint32_t i = 0; i < edges->len; i++)
        list_name(names, part->places, edges->at[i].to);
    array_sort(names, ascending);
    for (uint32_t i = 0; i < names->len; i++)
        part->places[names->at[i]] = i;
    for (struct edge *edge = edges->at; edge < edges->at + edges->len; edge++) {
        edge->from = part->places[edge->from];
        edge->to = part->places[edge->to];
    }
    return graph_of(profile, names, edges, 0);
}

struct profiled_graph *profiled_graph_new(const struct profile *profile)
{
    return graph_of_all(profile, 0);
}

void profiled_graph_free(struct profiled_graph *graph)
{
    if (!graph)
        return;
    g_free(graph->nodes);
    array_unref(graph->edges);
    g_free(graph);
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
static GPtrArray *span_component(const struct walk *walk, const Uint32Array *members)
{
    struct node *nodes = walk->graph->nodes;
    struct edge *edges = walk->graph->edges->at;
    GPtrArray *inner = g_ptr_array_new();
    for (guint i = 0; i < members->len; i++) {
        const struct node *node = &nodes[members->at[i]];
        for (uint32_t e = node->edges.first; e < span_end(node->edges); e++) {
            edges[e].in_tree = false;
            if (has_edge(walk, e) && nodes[edges[e].to].component == node->component)
                g_ptr_array_add(inner, &edges[e]);
        }
    }
    g_ptr_array_sort(inner, heaviest_first);
    for (guint i = 0; i < inner->len; i++) {
        struct edge *edge = inner->pdata[i];
        uint32_t from = group_of(nodes, edge->from), to = group_of(nodes, edge->to);
        edge->in_tree = from != to;
        nodes[from].group = to;
        nodes[edge->to].incoming += edge->in_tree;
    }
    return inner;
}

/* Puts the members of a cycle in an order that follows its heaviest edges. */
static void sort_component(const struct walk *walk, Uint32Array *members)
{
    struct node *nodes = walk->graph->nodes;
    const struct edge *edges = walk->graph->edges->at;
    uint32_t component = ++walk->graph->components;
    for (guint i = 0; i < members->len; i++) {
        struct node *node = &nodes[members->at[i]];
        *node = (struct node){node->name, node->edges, component, .group = members->at[i]};
    }
    g_autoptr(GPtrArray) inner = span_component(walk, members);
    array_resize(members, 0);
    for (guint i = 0; i < inner->len; i++) {
        uint32_t from = ((struct edge *)inner->pdata[i])->from;
        if (!nodes[from].incoming && !nodes[from].queued)
            array_push(members, from);
        nodes[from].queued = true;
    }
    for (guint i = 0; i < members->len; i++) {
        struct span out = nodes[members->at[i]].edges;
        for (uint32_t e = out.first; e < span_end(out); e++)
            if (edges[e].in_tree && !--nodes[edges[e].to].incoming)
                array_push(members, edges[e].to);
    }
}

static void complete_component(void *data, Uint32Array *members)
{
    const struct walk *walk = data;
    if (members->len > 1)
        sort_component(walk, members);
    for (guint i = members->len; i-- > 0;)
        array_push(walk->order, walk->graph->nodes[members->at[i]].name);
}

/* An edge that the subgraph lacks is given as a loop on its node, which changes no component. */
static uint32_t follow(void *data, uint32_t node, uint32_t edge)
{
    const struct walk *walk = data;
    struct span out = walk->graph->nodes[node].edges;
    if (edge >= out.count)
        return NONE;
    return has_edge(walk, out.first + edge) ? walk->graph->edges->at[out.first + edge].to : node;
}

static Uint32Array *reverse(Uint32Array *order)
{
    for (guint low = 0, high = order->len; low + 1 < high; low++, high--) {
        uint32_t swapped = order->at[low];
        order->at[low] = order->at[high - 1];
        order->at[high - 1] = swapped;
    }
    return order;
}

/* It frees the graph. */
static Uint32Array *order_of(struct profiled_graph *graph)
{
    struct walk walk = {graph, .order = array_new(Uint32Array)};
    components_visit(&(struct digraph){graph->node_count, follow, complete_component, &walk});
    profiled_graph_free(graph);
    return reverse(walk.order);
}

Uint32Array *profile_order(const struct profile *profile, uint64_t least_weight)
{
    return order_of(graph_of_all(profile, least_weight));
}

Uint32Array *profile_part_order(const struct profile *profile, const struct profile_part *part)
{
    return order_of(graph_of_part(profile, part));
}

static size_t subgraph_words(const struct profiled_graph *graph)
{
    return ((graph->node_count + graph->edges->len) / WORD_BITS) + 1;
}

static void add_bit(uint64_t *set, Subgraph *part, uint32_t bit)
{
    if (!set[bit / WORD_BITS])
        array_push(part, (struct subgraph_word){bit / WORD_BITS, 0});
    set[bit / WORD_BITS] |= (uint64_t)1 << (bit % WORD_BITS);
}

Subgraph *profiled_graph_part(const struct profiled_graph *graph, const Uint32Array *contexts)
{
    const struct context *all = graph->profile->contexts;
    g_autofree uint64_t *set = g_new0(uint64_t, subgraph_words(graph));
    Subgraph *part = array_new(Subgraph);
    for (guint i = 0; i < contexts->len; i++) {
        const struct context *context = &all[contexts->at[i]];
        add_bit(set, part, context->name);
        if (context->parent == ROOT_CONTEXT)
            continue;
        const struct edge key = {.from = all[context->parent].name, .to = context->name};
        const struct edge *edge = array_search(graph->edges, &key, edge_order);
        add_bit(set, part, graph->node_count + (uint32_t)(edge - graph->edges->at));
    }
    for (guint i = 0; i < part->len; i++)
        part->at[i].bits = set[part->at[i].index];
    return part;
}

/* A single node that is left must be completed last, so the walk need not go on to find it. */
static bool is_decided(const struct walk *walk)
{
    return walk->wanted_count <= 1 || walk->needs_weights;
}

static uint32_t next_start(void *data, uint32_t from)
{
    const struct walk *walk = data;
    while (from < walk->graph->node_count && !is_decided(walk)) {
        uint64_t rest = walk->subgraph[from / WORD_BITS] >> (from % WORD_BITS);
        if (rest)
            return from + (uint32_t)__builtin_ctzll(rest);
        from += WORD_BITS - (from % WORD_BITS);
    }
    return NONE;
}

static uint32_t follow_until_decided(void *data, uint32_t node, uint32_t edge)
{
    return is_decided(data) ? NONE : follow(data, node, edge);
}

/*
 * The module loads every sampled context of a wanted name. So the edges of a cycle that has only such names
 * weigh what they do in the whole graph.
 */
static void complete_wanted(void *data, Uint32Array *members)
{
    struct walk *walk = data;
    if (is_decided(walk))
        return;
    uint32_t wanted = 0;
    for (guint i = 0; i < members->len; i++)
        wanted += has_bit(walk->wanted, members->at[i]);
    if (wanted > 1 && wanted < members->len)
        walk->needs_weights = true;
    else if (wanted > 1)
        sort_component(walk, members);
    for (guint i = members->len; i-- > 0;) {
        if (has_bit(walk->wanted, members->at[i])) {
            flip_bit(walk->wanted, members->at[i]);
            array_push(walk->order, members->at[i]);
        }
    }
    walk->wanted_count -= wanted;
}

Uint32Array *profiled_graph_order(struct profiled_graph *graph, const GPtrArray *parts,
                                  const Uint32Array *names)
{
    g_autofree uint64_t *subgraph = g_new0(uint64_t, subgraph_words(graph));
    for (guint p = 0; p < parts->len; p++) {
        const Subgraph *part = parts->pdata[p];
        for (guint i = 0; i < part->len; i++)
            subgraph[part->at[i].index] |= part->at[i].bits;
    }
    g_autofree uint64_t *wanted = g_new0(uint64_t, (graph->node_count / WORD_BITS) + 1);
    g_autoptr(Uint32Array) order = array_new(Uint32Array);
    struct walk walk = {.graph = graph, .order = order, .subgraph = subgraph, .wanted = wanted};
    for (guint i = 0; i < names->len; i++) {
        if (has_bit(subgraph, names->at[i]) && !has_bit(wanted, names->at[i])) {
            flip_bit(wanted, names->at[i]);
            walk.wanted_count++;
        }
    }
    components_visit_from(&(struct digraph){graph->node_count, follow_until_decided, complete_wanted, &walk},
                          next_start);
    if (walk.needs_weights)
        return NULL;
    for (guint i = 0; i < names->len; i++) {
        if (has_bit(wanted, names->at[i])) {
            array_push(order, names->at[i]);
            break;
        }
    }
    return reverse(g_steal_pointer(&order));
}
