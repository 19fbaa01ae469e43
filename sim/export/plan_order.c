/*
 * Orders functions by the greedy feedback-arc-set heuristic of Eades, Lin and Smyth (1993). Each inlining is
 * an edge from its root to its callee. The edge's weight is the size of the callee's own tree, which LLVM
 * would copy if it visited the callee first.
 */
#include "sim/export/plan_profile.h"

#include "callgraph/containers/heap.h"

enum { OUT, IN };

struct member {
    uint64_t inlined;   /* instances in its tree */
    uint64_t weight[2]; /* of its edges with the functions that are not yet placed */
    uint32_t first[2];  /* the first instance in each list of edges; 0 ends a list, as instance 0 is a root */
    bool placed;
};

struct waiting {
    double urgency;
    uint32_t function;
};
DEFINE_ARRAY(WaitingArray, struct waiting);

static bool lower(const void *left, const void *right, void *data G_GNUC_UNUSED)
{
    const struct waiting *a = left, *b = right;
    return a->urgency != b->urgency ? a->urgency < b->urgency : a->function > b->function;
}

/* A source or a sink goes first, because it can be put at an end of the order without reversing any edge. */
static double urgency(const struct member *member)
{
    return member->weight[IN] && member->weight[OUT]
               ? (double)member->weight[OUT] / (double)member->weight[IN]
               : INFINITY;
}

static void offer(WaitingArray *heap, const struct member *members, uint32_t function)
{
    struct waiting waiting = {urgency(&members[function]), function};
    if (members[function].inlined && !members[function].placed)
        heap_push(heap, &waiting, lower, NULL);
}

static uint32_t end_of(const struct plan *plan, uint32_t instance, int side)
{
    return side == OUT ? plan->instances[instance].root : plan->instances[instance].function;
}

static void link_edges(const struct plan *plan, struct member *members, uint32_t *next)
{
    FOR_EACH_INLINED (i, plan)
        members[plan->instances[i].root].inlined++;
    FOR_EACH_INLINED (i, plan) {
        for (int side = OUT; side <= IN; side++) {
            struct member *member = &members[end_of(plan, i, side)];
            member->weight[side] += members[plan->instances[i].function].inlined;
            next[(2 * (size_t)i) + (size_t)side] = member->first[side];
            member->first[side] = i;
        }
    }
}

Uint32Array *plan_visit_order(const struct plan *plan)
{
    uint32_t count = plan->graph->program->function_count;
    g_autofree struct member *members = g_new0(struct member, count + 1);
    g_autofree uint32_t *next = g_new0(uint32_t, (2 * (size_t)plan->instance_count) + 1);
    link_edges(plan, members, next);
    g_autoptr(WaitingArray) heap = array_new(WaitingArray);
    for (uint32_t function = 0; function < count; function++)
        offer(heap, members, function);

    Uint32Array *order = array_new(Uint32Array);
    g_autoptr(Uint32Array) last = array_new(Uint32Array);
    while (heap->len) {
        struct waiting top;
        heap_pop(heap, &top, lower, NULL);
        struct member *member = &members[top.function];
        if (member->placed || top.urgency != urgency(member))
            continue;
        member->placed = true;
        array_push(member->weight[OUT] ? order : last, top.function);
        for (int side = OUT; side <= IN; side++) {
            for (uint32_t i = member->first[side]; i; i = next[(2 * (size_t)i) + (size_t)side]) {
                members[end_of(plan, i, !side)].weight[!side] -= members[plan->instances[i].function].inlined;
                offer(heap, members, end_of(plan, i, !side));
            }
        }
    }
    while (last->len)
        array_push(order, array_pop(last));
    return order;
}
