/*
 * What a picture of one run, or of two, shows. Either view is a forest with calls across it: the trees are
 * the profile's contexts, or else the functions with the bodies that were inlined into them.
 */
#ifndef SIM_EXPLAIN_SKETCH_H
#define SIM_EXPLAIN_SKETCH_H

#include "sim/analysis/outcomes.h"

enum view { VIEW_CALLS, VIEW_CONTEXTS };

/* With two runs, LINE_POLICY means both policies, and LINE_CALL neither. */
enum line { LINE_POLICY, LINE_FIRST, LINE_SECOND, LINE_CGSCC, LINE_CALL, LINE_NO_CALL, LINE_COUNT };

struct sketch_edge {
    uint32_t from, to; /* `from` is NONE above a root */
    enum line line;
    double calls;
    const struct outcome *outcomes[2]; /* of the heaviest call that it stands for, in each run; may be NULL */
    enum lto_step step;                /* With one run: at which the line's fate was settled, */
    enum reason reason;                /* and why. */
    uint32_t skipped;                  /* nodes between the two that are not shown */
};

struct sketch_node {
    const char *name;
    struct sketch_edge entry; /* from its parent, which comes before it */
    uint32_t root;
    uint32_t function;       /* of a root among the calls, or NONE */
    uint32_t copies;         /* Copies of one callee in one parent are one node. */
    uint32_t bodies;         /* copies in its whole tree, for a root */
    double own[2], total[2]; /* samples in each run: its own, and with all that is under it */
    bool shown, in_focus;
};

struct sketch {
    enum view view;
    unsigned run_count;
    struct outcomes *runs[2];
    GArray *nodes; /* of struct sketch_node */
    GArray *edges; /* of struct sketch_edge: the calls across */
    double samples;
    uint32_t shown_nodes, hidden_edges;
    double shown_samples;
};

/* `second` may be NULL. The runners must have recorded, on one graph. */
struct sketch *sketch_new(const struct runner *first, const struct runner *second, enum view view);
void sketch_free(struct sketch *sketch);
typedef struct sketch Sketch;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sketch, sketch_free)

struct sketch_limits {
    unsigned nodes, depth;
    double threshold;  /* the least share of all samples */
    GHashTable *focus; /* names; may be NULL */
};

/* Marks the nodes to show, hangs each from its nearest shown ancestor, and keeps the edges worth drawing. */
void sketch_prune(struct sketch *sketch, struct sketch_limits limits);

static inline struct sketch_node *sketch_node(const struct sketch *sketch, uint32_t index)
{
    return &ELEMENTS(sketch->nodes, struct sketch_node)[index];
}

/* Of all samples, in the run where it is larger. */
static inline double sketch_share(const struct sketch *sketch, const double samples[2])
{
    return MAX(samples[0], samples[1]) / MAX(sketch->samples, 1);
}

#endif
