#include "callgraph/support/components.h"

#include "callgraph/containers/vector.h"

struct mark {
    uint32_t number; /* 0 before the visit */
    uint32_t low, next_edge;
    bool complete;
};

struct search {
    const struct digraph *graph;
    struct mark *marks;
    struct vector *path, *stack; /* of uint32_t */
    GArray *members;
    uint32_t visits;
};

static void enter(struct search *search, uint32_t node)
{
    search->marks[node].number = search->marks[node].low = ++search->visits;
    VECTOR_PUSH(search->path, uint32_t, node);
    VECTOR_PUSH(search->stack, uint32_t, node);
}

static void complete(struct search *search, uint32_t first)
{
    guint count = 1;
    while (ELEMENTS(search->stack, uint32_t)[search->stack->len - count] != first)
        count++;
    if (search->members->len != count)
        g_array_set_size(search->members, count);
    for (guint i = 0; i < count; i++) {
        uint32_t member = ELEMENTS(search->members, uint32_t)[i] = ARRAY_POP(search->stack, uint32_t);
        search->marks[member].complete = true;
    }
    search->graph->complete(search->graph->data, search->members);
}

static void visit(struct search *search, uint32_t start)
{
    enter(search, start);
    while (search->path->len) {
        uint32_t node = ELEMENTS(search->path, uint32_t)[search->path->len - 1];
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

void components_visit(const struct digraph *graph)
{
    g_autofree struct mark *marks = g_new0(struct mark, graph->node_count);
    g_auto(Vector) path = {0};
    g_auto(Vector) stack = {0};
    g_autoptr(GArray) members = ARRAY_OF(uint32_t);
    struct search search = {graph, marks, &path, &stack, members, 0};
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (!marks[node].number)
            visit(&search, node);
}
