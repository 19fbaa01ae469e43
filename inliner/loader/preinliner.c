/*
 * Follows CSPreInliner, LLVM 19. It visits functions top-down. In each, it takes contexts from a priority
 * queue, and marks those whose size is under a threshold that grows with their count, until the function
 * reaches its size limit.
 */
#include "inliner/loader/preinliner.h"

#include "callgraph/containers/heap.h"
#include "callgraph/elf/inline_tree.h"
#include "callgraph/graph/top_down.h"
#include "inliner/loader/context_tracker.h"

/* Hotness is measured against the count at this cutoff, because the maximum count varies too much. */
enum { CUTOFF_FULL_HEAT = 100000 };
/* Without the binary, a function's own bytes are guessed from its IR. */
enum { BYTES_PER_INSTRUCTION = 3 };

struct entry {
    struct mark mark;
    uint32_t node;
};
DEFINE_ARRAY(EntryArray, struct entry);

struct marker {
    const struct graph *graph;
    const struct rules *rules;
    const struct preinliner_options *options;
    struct context_tracker *tracker;
    MarkArray *marks;
    EntryArray *queue;
    Uint32Array *children;
    SizeFrameArray *frames;
};

/* Contexts with no code go first, then larger counts, smaller sizes and larger GUIDs. */
static bool lower(const void *left, const void *right, void *data)
{
    const struct mark *a = &((const struct entry *)left)->mark, *b = &((const struct entry *)right)->mark;
    const struct name *names = data;
    if (!a->size != !b->size)
        return !b->size;
    if (a->count != b->count)
        return a->count < b->count;
    return a->size != b->size ? a->size > b->size : names[a->name].guid < names[b->name].guid;
}

static bool was_inlined(const struct marker *marker, uint32_t node)
{
    return marker->graph->profile->contexts[node].attributes & CONTEXT_WAS_INLINED;
}

static bool bytes_in_binary(struct marker *marker, const struct mark *mark, uint64_t *bytes)
{
    array_resize(marker->frames, 0);
    for (;; mark = &marker->marks->at[mark->parent]) {
        struct size_frame frame = {marker->graph->profile->names[mark->name].guid, mark->location};
        array_push(marker->frames, frame);
        if (mark->parent == NONE || marker->frames->len > INLINE_TREE_DEPTH_LIMIT)
            break;
    }
    return context_sizes_find(marker->options->sizes, marker->frames->at, marker->frames->len, bytes);
}

static int64_t size_of(struct marker *marker, const struct entry *entry)
{
    const struct graph *graph = marker->graph;
    uint64_t bytes = 0;
    uint32_t home = graph->home[entry->mark.name];
    if (marker->options->records)
        return tracker_record_count(marker->tracker, entry->node);
    if (marker->options->sizes && bytes_in_binary(marker, &entry->mark, &bytes))
        return (int64_t)MIN(bytes, UINT32_MAX);
    if (home == NONE)
        return tracker_record_count(marker->tracker, entry->node);
    /* An inlined copy has no return, and its calls are likely to be inlined too. */
    const struct function *function = &graph->program->functions[home];
    int64_t gone = entry->mark.parent == NONE ? 0 : (int64_t)function->call_count + 1;
    return MAX(function->size - gone, 0) * BYTES_PER_INSTRUCTION;
}

static int child_order(const void *left, const void *right, void *data)
{
    const struct profile *profile = data;
    const struct context *a = &profile->contexts[*(const uint32_t *)left];
    const struct context *b = &profile->contexts[*(const uint32_t *)right];
    return profile_child_order(profile, a->location, a->name, b->location, b->name);
}

/* Queues the contexts under the latest mark. */
static void queue_children(struct marker *marker, uint32_t parent)
{
    const struct profile *profile = marker->graph->profile;
    array_resize(marker->children, 0);
    tracker_children(marker->tracker, parent, marker->children);
    array_sort_with_data(marker->children, child_order, (void *)profile);
    for (guint i = 0; i < marker->children->len; i++) {
        uint32_t node = marker->children->at[i];
        const struct context *context = &profile->contexts[node];
        if (!tracker_samples(marker->tracker, node).present)
            continue;
        uint64_t entries = tracker_entry(marker->tracker, node);
        uint64_t calls = tracker_target_count(marker->tracker, parent, context->location, context->name);
        struct entry entry = {
            {marker->marks->len - 1, context->name, context->location, .count = MAX(entries, calls)}, node};
        entry.mark.size = size_of(marker, &entry);
        heap_push(marker->queue, &entry, lower, profile->names);
    }
}

static void judge(const struct marker *marker, struct entry *entry)
{
    const struct preinliner_options *options = marker->options;
    double count = (double)entry->mark.count, cold = (double)marker->rules->cold_count;
    double threshold = options->cold_threshold;
    if (count > cold) {
        double full = (double)summary_at(marker->rules->summary, CUTOFF_FULL_HEAT).min_count;
        double heat = count >= full ? 1 : (count - cold) / (full - cold);
        threshold = floor((options->hot_threshold * heat * 100) + options->cold_threshold + 1);
        threshold *= was_inlined(marker, entry->node) ? options->inlined_multiplier : 1;
    }
    entry->mark.threshold = (int64_t)MIN(threshold, UINT32_MAX);
    if (entry->mark.total >= entry->mark.limit)
        entry->mark.reason = REASON_SIZE_LIMIT;
    else if (options->replay)
        entry->mark.reason = was_inlined(marker, entry->node) ? REASON_MARKED : REASON_NOT_CHOSEN;
    else if (entry->mark.size < entry->mark.threshold)
        entry->mark.reason = REASON_MARKED;
    else
        entry->mark.reason = count > cold ? REASON_TOO_COSTLY : REASON_COLD;
}

static void mark_function(struct marker *marker, uint32_t name)
{
    const struct profile *profile = marker->graph->profile;
    struct entry entry = {{NONE, .name = name}, tracker_base(marker->tracker, name)};
    if (entry.node == NONE)
        return;
    int64_t total = entry.mark.size = size_of(marker, &entry);
    int64_t limit =
        (int64_t)MIN((double)total * marker->rules->values[P_GROWTH_LIMIT], marker->options->limit_max);
    limit = MAX(limit, marker->options->limit_min);
    array_push(marker->marks, entry.mark);
    queue_children(marker, entry.node);
    g_autoptr(EntryArray) refused = array_new(EntryArray);
    while (marker->queue->len) {
        heap_pop(marker->queue, &entry, lower, profile->names);
        entry.mark.total = total;
        entry.mark.limit = limit;
        judge(marker, &entry);
        array_push(marker->marks, entry.mark);
        if (entry.mark.reason != REASON_MARKED) {
            array_push(refused, entry);
            continue;
        }
        total += entry.mark.size;
        tracker_mark_inlined(marker->tracker, entry.node);
        queue_children(marker, entry.node);
    }
    for (guint i = 0; i < refused->len && !profile->context_sensitive; i++)
        tracker_merge_inlinee(marker->tracker, refused->at[i].node, refused->at[i].mark.name);
}

MarkArray *preinliner_run(const struct graph *graph, const struct rules *rules,
                          const struct preinliner_options *options)
{
    g_autoptr(Uint32Array) order =
        profile_order(graph->profile, rules->cold_count ? count_add(rules->cold_count, 1) : 0);
    g_autoptr(EntryArray) queue = array_new(EntryArray);
    g_autoptr(Uint32Array) children = array_new(Uint32Array);
    g_autoptr(SizeFrameArray) frames = array_new(SizeFrameArray);
    struct marker marker = {graph, rules,    options, tracker_new(graph->profile), array_new(MarkArray),
                            queue, children, frames};
    for (guint i = 0; i < order->len; i++)
        mark_function(&marker, order->at[i]);
    tracker_free(marker.tracker);
    return marker.marks;
}
