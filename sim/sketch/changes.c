/* Picks what a picture of two binaries shows: the functions that change most, and the calls that change them.
 */
#include "sim/sketch/parts.h"

#include "callgraph/support/pair_map.h"

struct picker {
    struct sketch *sketch;
    struct sketch_limits limits;
    SketchEdgeArray *changes;
    bool *taken; /* for each of those */
};

static uint32_t depth_of(const struct sketch *sketch, uint32_t node)
{
    uint32_t depth = 1;
    for (; sketch_node(sketch, node)->entry.from != NONE; node = sketch_node(sketch, node)->entry.from)
        depth++;
    return depth;
}

static bool is_wanted(const struct picker *picker, const struct sketch_edge *edge)
{
    const struct sketch *sketch = picker->sketch;
    const struct sketch_node *from = sketch_node(sketch, edge->from), *root = sketch_node(sketch, from->root),
                             *to = sketch_node(sketch, edge->to);
    return (!picker->limits.focus || from->in_focus || root->in_focus || to->in_focus) &&
           (picker->limits.depth == UINT32_MAX || depth_of(sketch, edge->from) <= picker->limits.depth) &&
           MAX(sketch_share(sketch, from->total), sketch_share(sketch, to->total)) >=
               picker->limits.threshold;
}

/* Calls of one callee from one box, which the same build inlines, are one arrow. */
static SketchEdgeArray *merge_changes(const struct picker *picker)
{
    g_autoptr(GHashTable) known = pair_map_new();
    SketchEdgeArray *merged = array_new(SketchEdgeArray);
    for (guint i = 0; i < picker->sketch->edges->len; i++) {
        const struct sketch_edge *edge = &picker->sketch->edges->at[i];
        uint64_t kind = ((uint64_t)edge->to * LINE_COUNT) + edge->line;
        uint32_t index = pair_map_get(known, edge->from, kind);
        if (index == NONE && is_wanted(picker, edge)) {
            pair_map_set(known, edge->from, kind, merged->len);
            array_push(merged, *edge);
        } else if (index != NONE) {
            struct sketch_edge *sum = &merged->at[index];
            sum->reason = edge->calls > sum->calls ? edge->reason : sum->reason;
            sum->calls += edge->calls;
            sum->bytes += edge->bytes;
            sum->time += edge->time;
        }
    }
    return merged;
}

/* Shows all the nodes if they fit within the limit, and otherwise none. */
static bool show(struct picker *picker, const uint32_t *nodes, size_t count)
{
    struct sketch *sketch = picker->sketch;
    uint32_t fresh[3], added = 0;
    for (size_t i = 0; i < count; i++) {
        if (!sketch_node(sketch, nodes[i])->shown)
            fresh[added++] = nodes[i];
        sketch_node(sketch, nodes[i])->shown = true;
    }
    bool fits = sketch->shown_nodes + added <= picker->limits.nodes;
    for (uint32_t i = 0; !fits && i < added; i++)
        sketch_node(sketch, fresh[i])->shown = false;
    sketch->shown_nodes += fits ? added : 0;
    return fits;
}

static void take(struct picker *picker, guint index)
{
    const struct sketch_edge *edge = &picker->changes->at[index];
    const uint32_t nodes[] = {edge->from, sketch_node(picker->sketch, edge->from)->root, edge->to};
    if (picker->taken[index] || picker->sketch->edges->len >= picker->limits.nodes ||
        !show(picker, nodes, G_N_ELEMENTS(nodes)))
        return;
    picker->taken[index] = true;
    array_push(picker->sketch->edges, *edge);
}

/*
 * Lists the nodes of the functions that change most. If static functions share a name, the one whose size
 * changes most represents them.
 */
static Uint32Array *largest_changes(const struct sketch *sketch)
{
    Uint32Array *nodes = array_new(Uint32Array);
    for (guint i = 0; i < MIN(sketch->diff->functions->len, LARGEST_CHANGES); i++) {
        const char *name = sketch->diff->functions->at[i].name;
        uint32_t best = NONE;
        double most = -1;
        for (uint32_t n = 0; n < sketch->nodes->len; n++) {
            const struct sketch_node *node = sketch_node(sketch, n);
            if (node->function == NONE || !g_str_equal(node->name, name))
                continue;
            double change = fabs(runner_function_bytes(sketch->runs[0]->runner, node->function) -
                                 runner_function_bytes(sketch->runs[1]->runner, node->function));
            best = change > most ? n : best;
            most = MAX(most, change);
        }
        if (best != NONE)
            array_push(nodes, best);
    }
    return nodes;
}

static int most_bytes_first(const void *a, const void *b)
{
    return COMPARE(((const struct sketch_edge *)b)->bytes, ((const struct sketch_edge *)a)->bytes);
}

static int most_time_first(const void *a, const void *b, void *changes)
{
    return COMPARE(((const struct sketch_edge *)changes)[*(const guint *)b].time,
                   ((const struct sketch_edge *)changes)[*(const guint *)a].time);
}

/* Shows the functions that change most, each with the largest changed call that leaves or enters it. */
static void take_largest(struct picker *picker)
{
    g_autoptr(Uint32Array) largest = largest_changes(picker->sketch);
    const struct sketch_edge *changes = picker->changes->at;
    for (guint i = 0; i < largest->len; i++)
        show(picker, &largest->at[i], 1);
    for (guint i = 0; i < largest->len; i++) {
        uint32_t node = largest->at[i];
        guint change = 0;
        while (change < picker->changes->len && changes[change].to != node &&
               sketch_node(picker->sketch, changes[change].from)->root != node)
            change++;
        if (change < picker->changes->len)
            take(picker, change);
    }
}

void sketch_pick_changes(struct sketch *sketch, struct sketch_limits limits)
{
    struct picker picker = {.sketch = sketch, .limits = limits};
    for (uint32_t n = 0; limits.focus && n < sketch->nodes->len; n++)
        sketch_node(sketch, n)->in_focus = g_hash_table_contains(limits.focus, sketch_node(sketch, n)->name);
    g_autoptr(SketchEdgeArray) changes = merge_changes(&picker);
    g_autoptr(Uint32Array) by_time = array_new(Uint32Array);
    g_autofree bool *taken = g_new0(bool, changes->len + 1);
    picker.changes = changes;
    picker.taken = taken;
    array_resize(sketch->edges, 0);
    array_sort(changes, most_bytes_first);
    for (guint i = 0; i < changes->len; i++)
        array_push(by_time, i);
    array_sort_with_data(by_time, most_time_first, changes->at);
    if (!limits.focus && limits.threshold == 0)
        take_largest(&picker);
    /* Bytes and time have no common unit, so the two rankings take turns. */
    for (guint i = 0; i < MIN(changes->len, limits.nodes); i++) {
        if (changes->at[by_time->at[i]].time > 0)
            take(&picker, by_time->at[i]);
        take(&picker, i);
    }
    sketch->hidden_edges = changes->len - sketch->edges->len;
}
