/*
 * A log of what the sample loader reads and marks in the context tracker while it works on one function. A
 * later run can check that it would read the same, and then make the marks without the work (traces.h).
 */
#ifndef INLINER_LOADER_TRACKER_LOG_H
#define INLINER_LOADER_TRACKER_LOG_H

#include "inliner/loader/context_tracker.h"

struct node_access {
    uint64_t key;   /* of the node as it was found */
    uint64_t entry; /* The rest is as it was left. */
    uint32_t node;
    bool inlined, all_synthetic, dirty;
};
DEFINE_ARRAY(NodeAccessArray, struct node_access);

/* Contexts of a pool that were inlined. */
struct inlined_run {
    uint32_t name;
    struct span run;
};
DEFINE_ARRAY(InlinedRunArray, struct inlined_run);

/* The arguments of a tracker_merge_inlinee(). */
struct merged_inlinee {
    uint32_t node, name;
};
DEFINE_ARRAY(MergedInlineeArray, struct merged_inlinee);

/* All zero is empty. */
struct tracker_log {
    NodeAccessArray nodes;
    InlinedRunArray runs;
    MergedInlineeArray merges;
    bool incomplete; /* A node was read after a merge, which no replay can check beforehand. */
};

/* Stands for a base profile from tracker_base(). A log is valid only for the key that it was made with. */
uint64_t tracker_base_key(struct context_tracker *tracker, uint32_t base);

/* Adds to an empty log until tracker_stop_log(). tracker_base() must not come in between. */
void tracker_start_log(struct context_tracker *tracker, struct tracker_log *log);
void tracker_stop_log(struct context_tracker *tracker);

bool tracker_log_holds(struct context_tracker *tracker, const struct tracker_log *log);
void tracker_replay(struct context_tracker *tracker, const struct tracker_log *log);

#endif
