/*
 * What a picture of one or two runs shows. Each view is a set of trees with calls between them. The trees are
 * either the profile's contexts, or the binary's functions with the bodies that were inlined into them.
 */
#ifndef SIM_SKETCH_SKETCH_H
#define SIM_SKETCH_SKETCH_H

#include "sim/analysis/diff.h"
#include "sim/analysis/outcomes.h"

enum view { VIEW_CALLS, VIEW_CONTEXTS };

/* What became of a call in the binary. The first three are for one run, and the next five for two. */
enum line {
    LINE_POLICY,
    LINE_CGSCC,
    LINE_CALL,
    LINE_FIRST, /* Only the first build inlines it. */
    LINE_SECOND,
    LINE_BOTH,
    LINE_NEITHER,
    LINE_KNOCK_ON, /* The builds differ there, but by a decision on a call above it. */
    LINE_NO_CALL,
    LINE_COUNT
};

static inline bool line_differs(enum line line)
{
    return line == LINE_FIRST || line == LINE_SECOND;
}

struct sketch_edge {
    uint32_t from, to; /* `from` is NONE above a root */
    enum line line;
    double calls;
    enum lto_step step; /* the step at which the heaviest call that it stands for was decided */
    /* The reason for that decision; with two runs, from the one that does not inline the call. */
    enum reason reason;
    double bytes,
        /*
         * For a call that only one run inlines: the bytes that its copies add, and the share of time that
         * they save.
         */
        time;
    uint32_t skipped; /* nodes between the two that are not shown */
};
DEFINE_ARRAY(SketchEdgeArray, struct sketch_edge);

struct sketch_node {
    const char *name;
    struct sketch_edge entry; /* from its parent, which comes before it */
    uint32_t root;
    uint32_t function;       /* for a root in the view of calls; otherwise NONE */
    uint32_t copies;         /* Copies of one callee in one parent are one node. */
    uint32_t bodies;         /* copies in its whole tree, for a root */
    double own[2], total[2]; /* samples in each run: its own, and with all that is under it */
    bool shown, in_focus;
};
DEFINE_ARRAY(SketchNodeArray, struct sketch_node);

struct sketch {
    enum view view;
    unsigned run_count;
    const struct outcomes *runs[2];
    const struct diff *diff; /* NULL for one run */
    SketchNodeArray *nodes;
    SketchEdgeArray *edges; /* the calls between trees */
    double samples;
    uint32_t shown_nodes, hidden_edges;
    double shown_samples;
};

/*
 * For one run, `runs[1]` and `diff` are NULL. Two runs must share a graph. The arguments must outlive the
 * sketch.
 */
struct sketch *sketch_new(const struct outcomes *const runs[2], const struct diff *diff, enum view view);
struct sketch *sketch_copy(const struct sketch *sketch);
void sketch_free(struct sketch *sketch);
typedef struct sketch Sketch;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sketch, sketch_free)

struct sketch_limits {
    unsigned nodes, depth;
    /* The most levels of boxes in one tree; deeper boxes attach further up; 0 for no limit. */
    unsigned levels;
    double threshold;  /* the least share of all samples */
    GHashTable *focus; /* names; may be NULL */
};

/* A picture of two binaries always has this many of the functions that `diff` lists first. */
enum { LARGEST_CHANGES = 5 };

/* Marks the nodes to show, attaches each to its nearest shown ancestor, and keeps the edges worth drawing. */
void sketch_prune(struct sketch *sketch, struct sketch_limits limits);

static inline struct sketch_node *sketch_node(const struct sketch *sketch, uint32_t index)
{
    return &sketch->nodes->at[index];
}

/* Of all samples, in the run where it is larger. */
static inline double sketch_share(const struct sketch *sketch, const double samples[2])
{
    return MAX(samples[0], samples[1]) / MAX(sketch->samples, 1);
}

#endif
