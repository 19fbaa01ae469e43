/*
 * A finished run with its shared trees written out in full, so that each copy of each call has a site of its
 * own, with its weight and its decisions. That is how reports and the search by call read a run. A sweep
 * never pays for it, since it is made when it is first asked for.
 */
#ifndef INLINER_PIPELINE_EXPANSION_H
#define INLINER_PIPELINE_EXPANSION_H

#include "inliner/pipeline/pipeline.h"

/* A function that a step began with, whether or not it lasted. */
struct started_tree {
    uint32_t function, module;
    uint32_t instance; /* its tree as the step left it */
    uint32_t known_as; /* the function, or the alias that it was imported under */
    enum lto_step step;
};
DEFINE_ARRAY(StartedTreeArray, struct started_tree);

struct expansion {
    struct plan *plan; /* of PLAN_BUILD; a site's weight is the calls that really pass it */
    uint32_t *roots;   /* by definition: the instance of its last body, or NONE */

    /* These are filled only with DETAIL_ALL. */
    StartedTreeArray *trees;
    uint32_t *flow_sites;          /* for each flow: the site that most of it passes in the binary, or NONE */
    DoubleArray *instance_samples; /* the samples that each instance holds */
};

/* It lasts until the pipeline's next run. Threads may ask for it at once. */
const struct expansion *pipeline_expand(const struct pipeline *pipeline);

/* A decision without its site, which only an expansion has. */
struct brief_decision {
    const struct decision *decision;
    uint32_t depth; /* 1 for a call that the function was written with */
};
DEFINE_ARRAY(BriefDecisionArray, struct brief_decision);

/* Appends the sample loader's last decision on each call at the link. It needs no expansion. */
void pipeline_list_link_decisions(const struct pipeline *pipeline, BriefDecisionArray *out);

/* The instance that a call to a function enters, or NONE. It takes NONE too. */
static inline uint32_t expanded_root(const struct pipeline *pipeline, uint32_t function)
{
    uint32_t symbol = function == NONE ? NONE : pipeline_symbol(pipeline, function);
    return symbol == NONE ? NONE : pipeline_expand(pipeline)->roots[symbol];
}

static inline struct plan *expanded_plan(const struct pipeline *pipeline)
{
    return pipeline_expand(pipeline)->plan;
}

#endif
