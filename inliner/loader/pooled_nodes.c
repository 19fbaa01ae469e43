/*
 * The tracker's fast path, for functions whose contexts are in a pool (pools.h). Callers are visited first,
 * so when a function's turn comes it is known which of its contexts were inlined. Its base profile is the sum
 * of all the others. They form a few contiguous runs of the pool, however many contexts there are, so nothing
 * has to be merged one context at a time.
 */
#include "inliner/loader/tracker_parts.h"

/* Makes a node of the runs from `first_run` on. NONE if there are none. */
static uint32_t add_node(struct context_tracker *tracker, uint32_t name, uint32_t first_run)
{
    struct pooled_node pooled = {.node = {.name = name, .records = NONE, .present = true, .dirty = true},
                                 .runs = {first_run, tracker->runs->len - first_run},
                                 .pieces.first = tracker->pieces->len};
    if (!pooled.runs.count)
        return NONE;
    for (uint32_t i = first_run; i < tracker->runs->len; i++)
        pools_list_pieces(tracker->pools, name, tracker->runs->at[i], tracker->pieces);
    pooled.pieces.count = tracker->pieces->len - pooled.pieces.first;
    for (uint32_t i = pooled.pieces.first; i < span_end(pooled.pieces); i++) {
        struct piece piece = piece_of(tracker->profile, tracker->pools, tracker->pieces->at[i]);
        pooled.node.total = count_add(pooled.node.total, piece.total);
        pooled.node.head = count_add(pooled.node.head, piece.head);
    }
    array_push(tracker->pieces, NONE);
    *(struct pooled_node *)pile_add(&tracker->pooled) = pooled;
    return tracker->profile->context_count + tracker->pooled.count - 1;
}

void pooled_mark_run(struct context_tracker *tracker, uint32_t name, struct span run)
{
    struct pooled_node *pooled = pile_add(&tracker->pooled);
    *pooled = (struct pooled_node){.node = {.name = name, .inlined = true}, .runs = {tracker->runs->len, 1}};
    array_push(tracker->runs, run);
    note_node(tracker, tracker->profile->context_count + tracker->pooled.count - 1, &pooled->node);
}

static uint32_t next_noted(const struct context_tracker *tracker, uint32_t node)
{
    return is_pooled(tracker, node) ? pooled_at(tracker, node)->node.namesake : tracker->nodes[node].namesake;
}

/*
 * Appends the runs of contexts that stay out of the base profile, because they are inlined or were lost in a
 * merge. The runs may overlap.
 */
static void list_held_back(struct context_tracker *tracker, uint32_t name, SpanArray *out)
{
    struct node *nodes = tracker->nodes;
    uint32_t first = tracker->noted[name].epoch == tracker->epoch ? tracker->noted[name].first : NONE;
    for (uint32_t node = first; node != NONE; node = next_noted(tracker, node))
        if (!is_pooled(tracker, node) && !nodes[node].inlined && !nodes[node].merged)
            for (uint32_t member = node; member != NONE; member = nodes[member].next_member)
                nodes[member].joins_base = true;
    for (uint32_t node = first; node != NONE; node = next_noted(tracker, node)) {
        if (is_pooled(tracker, node)) {
            struct span runs = pooled_at(tracker, node)->runs;
            array_append(out, &tracker->runs->at[runs.first], runs.count);
        } else if (!nodes[node].joins_base) {
            array_push(out, (struct span){tracker->pools->places[node], 1});
        }
    }
}

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct span *)a)->first, ((const struct span *)b)->first);
}

uint32_t pooled_base(struct context_tracker *tracker, uint32_t name)
{
    struct span places = tracker->profile->names[name].contexts;
    SpanArray *held = array_resize(tracker->held, 0);
    list_held_back(tracker, name, held);
    array_sort(held, by_start);
    array_push(held, (struct span){span_end(places), 0});
    uint32_t first_run = tracker->runs->len, place = places.first;
    for (guint i = 0; i < held->len; i++) {
        struct span gap = held->at[i];
        if (gap.first > place)
            array_push(tracker->runs, (struct span){place, gap.first - place});
        place = MAX(place, span_end(gap));
    }
    return add_node(tracker, name, first_run);
}

static uint32_t child_at(struct context_tracker *tracker, uint32_t parent, const struct pool_call *call)
{
    uint32_t first_run = tracker->runs->len;
    pools_follow(tracker->pools, call, tracker->runs, pooled_at(tracker, parent)->runs);
    return add_node(tracker, call->name, first_run);
}

uint32_t pooled_child(struct context_tracker *tracker, uint32_t parent, uint64_t location, uint32_t name)
{
    const struct pools *pools = tracker->pools;
    uint32_t caller = pooled_at(tracker, parent)->node.name,
             index = pools_seek_call(pools, caller, location, name);
    const struct pool_call *call = &pools->calls[index];
    bool found =
        index < span_end(pools->of_name[caller].calls) && call->location == location && call->name == name;
    return found ? child_at(tracker, parent, call) : NONE;
}

void pooled_children(struct context_tracker *tracker, uint32_t parent, const uint64_t *location,
                     Uint32Array *out)
{
    const struct pools *pools = tracker->pools;
    uint32_t caller = pooled_at(tracker, parent)->node.name;
    for (uint32_t i = pools_seek_call(pools, caller, location ? *location : 0, 0);
         i < span_end(pools->of_name[caller].calls) && (!location || pools->calls[i].location == *location);
         i++) {
        uint32_t child = child_at(tracker, parent, &pools->calls[i]);
        if (child != NONE)
            array_push(out, child);
    }
}
