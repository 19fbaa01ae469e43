#include "inliner/loader/tracker_log.h"

#include "callgraph/containers/hash.h"
#include "inliner/loader/tracker_parts.h"

/* Reading a node can work out its entry count, or pass a flag down to it, so those are part of the key. */
static uint64_t key_of(const struct node *node)
{
    return HASH_OF(node->history, ((node->dirty ? 0 : node->entry + 1) << 1) | node->all_synthetic);
}

/* A pooled node and all under it follow from its runs. */
uint64_t tracker_base_key(struct context_tracker *tracker, uint32_t base)
{
    if (!is_pooled(tracker, base))
        return HASH_OF(base, key_of(tracker_node(tracker, base)));
    struct span runs = pooled_at(tracker, base)->runs;
    return XXH3_64bits(&tracker->runs->at[runs.first], runs.count * sizeof *tracker->runs->at);
}

void tracker_start_log(struct context_tracker *tracker, struct tracker_log *log)
{
    tracker->log = log;
}

void log_node(struct context_tracker *tracker, uint32_t index)
{
    struct node *node = &tracker->nodes[index];
    tracker->log->incomplete |= tracker->log->merges.len > 0;
    node->logged = !tracker->log->incomplete;
    if (node->logged)
        array_push(&tracker->log->nodes, (struct node_access){key_of(node), .node = index});
}

void log_inlined(struct context_tracker *tracker, uint32_t index)
{
    if (!is_pooled(tracker, index)) {
        tracker->nodes[index].logged_inlined = tracker->nodes[index].logged;
        return;
    }
    const struct pooled_node *pooled = pooled_at(tracker, index);
    for (uint32_t i = pooled->runs.first; i < span_end(pooled->runs); i++)
        array_push(&tracker->log->runs, (struct inlined_run){pooled->node.name, tracker->runs->at[i]});
}

/* The first merge ends the reading. */
static void finish_reading(struct context_tracker *tracker)
{
    for (uint32_t i = 0; i < tracker->log->nodes.len && !tracker->log->merges.len; i++) {
        struct node_access *access = &tracker->log->nodes.at[i];
        struct node *node = &tracker->nodes[access->node];
        *access = (struct node_access){access->key,          node->entry,         access->node,
                                       node->logged_inlined, node->all_synthetic, node->dirty};
        node->logged = node->logged_inlined = false;
    }
}

void log_merge(struct context_tracker *tracker, uint32_t node, uint32_t name)
{
    finish_reading(tracker);
    array_push(&tracker->log->merges, (struct merged_inlinee){node, name});
}

void tracker_stop_log(struct context_tracker *tracker)
{
    finish_reading(tracker);
    tracker->log = NULL;
}

bool tracker_log_holds(struct context_tracker *tracker, const struct tracker_log *log)
{
    for (uint32_t i = 0; i < log->nodes.len; i++) {
        if (i + PREFETCH_DISTANCE < log->nodes.len) {
            __builtin_prefetch(&tracker->nodes[log->nodes.at[i + PREFETCH_DISTANCE].node]);
            __builtin_prefetch(&tracker->profile->contexts[log->nodes.at[i + PREFETCH_DISTANCE].node]);
        }
        if (key_of(tracker_node(tracker, log->nodes.at[i].node)) != log->nodes.at[i].key)
            return false;
    }
    return true;
}

void tracker_replay(struct context_tracker *tracker, const struct tracker_log *log)
{
    for (uint32_t i = 0; i < log->nodes.len; i++) {
        const struct node_access *access = &log->nodes.at[i];
        struct node *node = tracker_node(tracker, access->node);
        node->entry = access->entry;
        node->inlined |= access->inlined;
        node->all_synthetic = access->all_synthetic;
        node->dirty = access->dirty;
    }
    for (uint32_t i = 0; i < log->runs.len; i++)
        pooled_mark_run(tracker, log->runs.at[i].name, log->runs.at[i].run);
    for (uint32_t i = 0; i < log->merges.len; i++)
        tracker_merge_inlinee(tracker, log->merges.at[i].node, log->merges.at[i].name);
}
