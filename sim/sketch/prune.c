/* Picks the few nodes and edges that say most about a sketch of any size. */
#include "sim/sketch/parts.h"

#include "callgraph/support/pair_map.h"

/* An edge with less than this share of the heaviest is drawn only to keep a tree joined up. */
#define LIGHT_EDGE 0.02

struct rank {
    uint32_t node;
    uint32_t depth;  /* under the focus, or else under its root; NONE if it is under neither */
    double weight;   /* samples and calls, with all that is under it */
    double heaviest; /* the weight of its heaviest child */
    double key;
    bool eligible;
};

static uint32_t parent_of(const struct sketch *sketch, uint32_t node)
{
    return sketch_node(sketch, node)->entry.from;
}

/* Calls count too, since a body without a context of its own has no samples. */
static void weigh(const struct sketch *sketch, struct rank *ranks)
{
    for (guint i = 0; i < sketch->edges->len; i++) {
        const struct sketch_edge *edge = &sketch->edges->at[i];
        ranks[edge->to].weight += edge->calls;
        ranks[edge->from].weight += edge->calls;
    }
    for (uint32_t n = sketch->nodes->len; n-- > 0;) {
        const struct sketch_node *node = sketch_node(sketch, n);
        ranks[n].node = n;
        ranks[n].weight += MAX(node->own[0], node->own[1]) + node->entry.calls;
        if (node->entry.from == NONE)
            continue;
        ranks[node->entry.from].weight += ranks[n].weight;
        ranks[node->entry.from].heaviest = MAX(ranks[node->entry.from].heaviest, ranks[n].weight);
    }
}

/*
 * Marks the nodes that may be shown. With a focus, those are the nodes under it, their callees, its callers,
 * and the ancestors of all these.
 */
static void find_eligible(struct sketch *sketch, struct rank *ranks, struct sketch_limits limits)
{
    for (uint32_t n = 0; n < sketch->nodes->len; n++) {
        struct sketch_node *node = sketch_node(sketch, n);
        uint32_t above = node->entry.from == NONE ? NONE : ranks[node->entry.from].depth;
        node->in_focus = limits.focus && g_hash_table_contains(limits.focus, node->name);
        ranks[n].depth = above == NONE ? NONE : above + 1;
        if (limits.focus ? node->in_focus : node->entry.from == NONE)
            ranks[n].depth = 0;
        ranks[n].eligible = ranks[n].depth != NONE && ranks[n].depth <= limits.depth &&
                            (ranks[node->root].weight > 0 || node->in_focus);
    }
    for (guint i = 0; i < sketch->edges->len && limits.focus; i++) {
        const struct sketch_edge *edge = &sketch->edges->at[i];
        ranks[edge->to].eligible |= ranks[edge->from].depth < limits.depth;
        ranks[edge->from].eligible |= sketch_node(sketch, edge->to)->in_focus;
    }
    for (uint32_t n = sketch->nodes->len; n-- > 0;) {
        ranks[n].eligible &= sketch_share(sketch, sketch_node(sketch, n)->total) >= limits.threshold;
        if (ranks[n].eligible && parent_of(sketch, n) != NONE)
            ranks[parent_of(sketch, n)].eligible = true;
    }
}

enum pass { PASS_FOCUS, PASS_DIFFERENCES, PASS_REST };

/* Negative for a node that the pass leaves out. */
static double key_of(const struct sketch *sketch, const struct rank *rank, enum pass pass)
{
    const struct sketch_node *node = sketch_node(sketch, rank->node);
    if (pass == PASS_FOCUS)
        return node->in_focus && rank->weight > 0 ? rank->weight : -1;
    if (pass == PASS_DIFFERENCES)
        return node->entry.from != NONE && line_differs(node->entry.line) ? rank->weight : -1;
    /*
     * Rank by the weight outside the heaviest child, so that branch points and hot bodies beat the frames
     * that only lead to them.
     */
    return rank->weight - rank->heaviest;
}

static int largest_key_first(const void *left, const void *right)
{
    const struct rank *a = left, *b = right;
    return a->key != b->key ? COMPARE(b->key, a->key) : COMPARE(a->node, b->node);
}

/*
 * Shows a pass's best nodes, up to `most` in all. Each needs its root shown, and one that is picked for its
 * call needs its caller too.
 */
static void show_best(struct sketch *sketch, struct rank *ranks, enum pass pass, unsigned most)
{
    for (uint32_t n = 0; n < sketch->nodes->len; n++)
        ranks[n].key = ranks[n].eligible ? key_of(sketch, &ranks[n], pass) : -1;
    qsort(ranks, sketch->nodes->len, sizeof *ranks, largest_key_first);
    for (uint32_t n = 0; n < sketch->nodes->len && ranks[n].key >= 0; n++) {
        struct sketch_node *node = sketch_node(sketch, ranks[n].node),
                           *root = sketch_node(sketch, node->root);
        struct sketch_node *parent = (pass == PASS_REST && !line_differs(node->entry.line)) || node == root
                                         ? root
                                         : sketch_node(sketch, node->entry.from);
        unsigned more =
            (unsigned)(!root->shown + (node != root && !node->shown) + (parent != root && !parent->shown));
        if (sketch->shown_nodes + more > most)
            continue;
        root->shown = parent->shown = node->shown = true;
        sketch->shown_nodes += more;
    }
}

static int heaviest_first(const void *a, const void *b)
{
    return COMPARE(((const struct sketch_edge *)b)->calls, ((const struct sketch_edge *)a)->calls);
}

/* A call from a hidden body starts at the nearest shown one around it. */
static SketchEdgeArray *merge_edges(const struct sketch *sketch)
{
    g_autoptr(GHashTable) known = pair_map_new();
    SketchEdgeArray *merged = array_new(SketchEdgeArray);
    array_sort(sketch->edges, heaviest_first);
    for (guint i = 0; i < sketch->edges->len; i++) {
        struct sketch_edge edge = sketch->edges->at[i];
        if (!sketch_node(sketch, edge.from)->shown)
            edge.from = parent_of(sketch, edge.from);
        if (edge.from == NONE || !sketch_node(sketch, edge.to)->shown)
            continue;
        uint64_t kind = ((uint64_t)edge.to * LINE_COUNT) + edge.line;
        uint32_t index = pair_map_get(known, edge.from, kind);
        if (index != NONE) {
            merged->at[index].calls += edge.calls;
            continue;
        }
        pair_map_set(known, edge.from, kind, merged->len);
        array_push(merged, edge);
    }
    array_sort(merged, heaviest_first);
    return merged;
}

/* Keeps each tree's heaviest incoming and outgoing call, and any other call that is heavy. */
static void keep_edges(struct sketch *sketch, unsigned most)
{
    g_autoptr(SketchEdgeArray) merged = merge_edges(sketch);
    g_autofree bool *entered = g_new0(bool, sketch->nodes->len + 1),
                    *left = g_new0(bool, sketch->nodes->len + 1);
    array_resize(sketch->edges, 0);
    for (guint i = 0; i < merged->len; i++) {
        const struct sketch_edge *edge = &merged->at[i];
        uint32_t root = sketch_node(sketch, edge->from)->root;
        bool across = root != edge->to;
        bool heavy = i < most && edge->calls >= merged->at[0].calls * LIGHT_EDGE;
        if (heavy || (across && (!entered[edge->to] || !left[root])))
            array_push(sketch->edges, *edge);
        entered[edge->to] |= across;
        left[root] |= across;
    }
    sketch->hidden_edges = merged->len - sketch->edges->len;
}

static void pick_hottest(struct sketch *sketch, struct sketch_limits limits)
{
    g_autofree struct rank *ranks = g_new0(struct rank, sketch->nodes->len + 1);
    weigh(sketch, ranks);
    find_eligible(sketch, ranks, limits);
    show_best(sketch, ranks, PASS_FOCUS, limits.nodes / 2);
    show_best(sketch, ranks, PASS_DIFFERENCES, limits.nodes * 3 / 4);
    show_best(sketch, ranks, PASS_REST, limits.nodes);
}

static void flatten(struct sketch *sketch, unsigned most)
{
    g_autofree unsigned *levels = g_new0(unsigned, sketch->nodes->len + 1);
    for (uint32_t n = 0; n < sketch->nodes->len; n++) {
        struct sketch_edge *entry = &sketch_node(sketch, n)->entry;
        if (entry->from != NONE && levels[entry->from] == most) {
            const struct sketch_edge *above = &sketch_node(sketch, entry->from)->entry;
            entry->skipped += above->skipped + 1;
            entry->from = above->from;
        }
        levels[n] = entry->from == NONE ? 1 : levels[entry->from] + 1;
    }
}

void sketch_prune(struct sketch *sketch, struct sketch_limits limits)
{
    bool changes = sketch->diff && sketch->view == VIEW_CALLS;
    if (changes)
        sketch_pick_changes(sketch, limits);
    else
        pick_hottest(sketch, limits);
    for (uint32_t n = 0; n < sketch->nodes->len; n++) {
        struct sketch_node *node = sketch_node(sketch, n);
        const struct sketch_node *parent =
            node->entry.from == NONE ? NULL : sketch_node(sketch, node->entry.from);
        /* A function's box counts the bodies that are inlined into it. */
        bool counted = sketch->view == VIEW_CALLS ? sketch_node(sketch, node->root)->shown : node->shown;
        sketch->shown_samples += counted ? node->own[0] : 0;
        if (parent && !parent->shown) {
            node->entry.from = parent->entry.from;
            node->entry.skipped = parent->entry.skipped + 1;
        }
    }
    if (limits.levels)
        flatten(sketch, limits.levels);
    if (!changes)
        keep_edges(sketch, limits.nodes / 2);
}
