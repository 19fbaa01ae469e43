/* A topological sort that, in a cycle, takes the function whose early visit spoils the fewest inlinings. */
#include "sim/plan_profile.h"

#include "inliner/heap.h"

struct waiting {
    uint64_t harm;
    uint32_t function;
};

struct member {
    uint64_t inlined; /* instances in its tree */
    uint64_t harm;    /* copies of those that functions not yet visited would get */
    uint32_t first;   /* the first instance in its tree; `next` leads to the rest */
    bool placed;
};

static bool lower(const void *left, const void *right, void *data G_GNUC_UNUSED)
{
    const struct waiting *a = left, *b = right;
    return a->harm != b->harm ? a->harm > b->harm : a->function > b->function;
}

static void offer(GArray *heap, const struct member *members, uint32_t function)
{
    struct waiting waiting = {members[function].harm, function};
    if (members[function].inlined && !members[function].placed)
        heap_push(heap, &waiting, sizeof waiting, lower, NULL);
}

GArray *plan_visit_order(const struct plan *plan)
{
    uint32_t count = plan->graph->program->function_count;
    g_autofree struct member *members = g_new0(struct member, count + 1);
    g_autofree uint32_t *next = g_new0(uint32_t, plan->instance_count + 1);
    for (uint32_t i = count; i < plan->instance_count; i++) {
        struct member *root = &members[plan->instances[i].root];
        next[i] = root->inlined++ ? root->first : NONE;
        root->first = i;
    }
    for (uint32_t i = count; i < plan->instance_count; i++)
        members[plan->instances[i].function].harm += members[plan->instances[i].function].inlined;

    g_autoptr(GArray) heap = ARRAY_OF(struct waiting);
    for (uint32_t function = 0; function < count; function++)
        offer(heap, members, function);
    GArray *order = ARRAY_OF(uint32_t);
    while (heap->len) {
        struct waiting top;
        heap_pop(heap, &top, sizeof top, lower, NULL);
        if (members[top.function].placed)
            continue;
        members[top.function].placed = true;
        g_array_append_val(order, top.function);
        for (uint32_t i = members[top.function].first; i != NONE; i = next[i]) {
            uint32_t callee = plan->instances[i].function;
            members[callee].harm -= members[callee].inlined;
            offer(heap, members, callee);
        }
    }
    return order;
}
