#include "callgraph/support/components.h"

struct mark {
    uint32_t number; /* 0 before the visit */
    uint32_t low, next_edge;
    bool complete;
};

struct search {
    const struct digraph *graph;
    struct mark *marks;
    GArray *path, *stack, *members;
    uint32_t visits;
};

static void enter(struct search *search, uint32_t node)
{
    search->marks[node].number = search->marks[node].low = ++search->visits;
    g_array_append_val(search->path, node);
    g_array_append_val(search->stack, node);
}

static void complete(struct search *search, uint32_t first)
{
    g_array_set_size(search->members, 0);
    for (uint32_t member = NONE; member != first;) {
        member = ARRAY_POP(search->stack, uint32_t);
        search->marks[member].complete = true;
        g_array_append_val(search->members, member);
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
    g_autoptr(GArray) path = ARRAY_OF(uint32_t);
    g_autoptr(GArray) stack = ARRAY_OF(uint32_t);
    g_autoptr(GArray) members = ARRAY_OF(uint32_t);
    struct search search = {graph, marks, path, stack, members, 0};
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (!marks[node].number)
            visit(&search, node);
}
