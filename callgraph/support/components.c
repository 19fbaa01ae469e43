#include "callgraph/support/components.h"

struct mark {
    uint32_t number; /* 0 before the visit */
    uint32_t low, next_edge;
    bool complete;
};

struct search {
    const struct digraph *graph;
    struct mark *marks;
    Uint32Array *path, *stack;
    Uint32Array *members;
    uint32_t visits;
};

static void enter(struct search *search, uint32_t node)
{
    search->marks[node].number = search->marks[node].low = ++search->visits;
    array_push(search->path, node);
    array_push(search->stack, node);
}

static void complete(struct search *search, uint32_t first)
{
    guint count = 1;
    while (search->stack->at[search->stack->len - count] != first)
        count++;
    if (search->members->len != count)
        array_resize(search->members, count);
    for (guint i = 0; i < count; i++) {
        uint32_t member = search->members->at[i] = array_pop(search->stack);
        search->marks[member].complete = true;
    }
    search->graph->complete(search->graph->data, search->members);
}

static void visit(struct search *search, uint32_t start)
{
    enter(search, start);
    while (search->path->len) {
        uint32_t node = search->path->at[search->path->len - 1];
        struct mark *mark = &search->marks[node];
        /* An edge is looked at again once the search returns along it. */
        uint32_t to = search->graph->follow(search->graph->data, node, mark->next_edge);
        if (to == NONE) {
            search->path->len--;
            if (mark->low == mark->number)
                complete(search, node);
        } else if (!search->marks[to].number) {
            enter(search, to);
        } else {
            if (!search->marks[to].complete)
                mark->low = MIN(mark->low, search->marks[to].low);
            mark->next_edge++;
        }
    }
}

void components_visit_from(const struct digraph *graph, uint32_t (*next_start)(void *data, uint32_t from))
{
    g_autofree struct mark *marks = g_new0(struct mark, graph->node_count);
    g_auto(Uint32Array) path = {0};
    g_auto(Uint32Array) stack = {0};
    g_autoptr(Uint32Array) members = array_new(Uint32Array);
    struct search search = {graph, marks, &path, &stack, members, 0};
    for (uint32_t node = 0; (node = next_start(graph->data, node)) < graph->node_count; node++)
        if (!marks[node].number)
            visit(&search, node);
}

static uint32_t every_node(void *data G_GNUC_UNUSED, uint32_t from)
{
    return from;
}

void components_visit(const struct digraph *graph)
{
    components_visit_from(graph, every_node);
}
