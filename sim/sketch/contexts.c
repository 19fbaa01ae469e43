/* The view of contexts. Node c - 1 is context c. */
#include "sim/sketch/parts.h"

/*
 * A context runs in one copy of its caller, where the call's outcome may differ from that in the out-of-line
 * body.
 */
static struct context_outcome fate_of(const struct outcomes *run, uint32_t flow)
{
    const struct outcome *call = outcome_of_flow(run, flow);
    if (!call)
        return (struct context_outcome){0};
    uint32_t child = run->runner->plan->graph->flows[flow].child;
    return child != NONE ? run->contexts[child]
                         : (struct context_outcome){call, call->inliner, outcome_last_step(call),
                                                    .reason = outcome_last_reason(call)};
}

static enum line line_of_both(const struct sketch *sketch, GHashTable *changed,
                              const struct context_outcome fates[2])
{
    bool first = fates[0].inliner != BY_NEITHER, second = fates[1].inliner != BY_NEITHER;
    if (first == second)
        return first ? LINE_BOTH : LINE_NEITHER;
    unsigned inlining_run = first ? 0 : 1;
    const struct outcome *call = fates[inlining_run].call;
    if (!call ||
        !changed_calls_have(changed, sketch->runs[inlining_run]->runner->plan, call->site, call->name))
        return LINE_KNOCK_ON;
    return first ? LINE_FIRST : LINE_SECOND;
}

static struct sketch_edge edge_of_flow(const struct sketch *sketch, GHashTable *changed, uint32_t context,
                                       uint32_t flow)
{
    struct sketch_edge edge = {.from = context - 1, .line = LINE_NO_CALL};
    if (flow != NONE)
        edge.calls = sketch->runs[0]->runner->plan->graph->flows[flow].weight;
    struct context_outcome fates[2] = {0};
    for (unsigned r = 0; r < sketch->run_count; r++)
        fates[r] = fate_of(sketch->runs[r], flow);
    if (!fates[0].call && !fates[1].call)
        return edge;
    edge.line = changed ? line_of_both(sketch, changed, fates) : inliner_lines[fates[0].inliner];
    /* If only one run inlines the call, show why the other does not. */
    const struct context_outcome *told = edge.line == LINE_FIRST ? &fates[1] : &fates[0];
    edge.step = told->step;
    edge.reason = told->call ? told->reason : REASON_NO_CONTEXT;
    return edge;
}

/* A call target without a context: a nested profile keeps its samples in the callee's own tree. */
static void add_targets(struct sketch *sketch, GHashTable *changed, const struct graph *graph,
                        uint32_t context)
{
    const struct profile *profile = graph->profile;
    for (uint32_t f = graph->context_flows[context].first; f < span_end(graph->context_flows[context]); f++) {
        const struct flow *flow = &graph->flows[f];
        if (flow->child != NONE || flow->name == NONE)
            continue;
        struct sketch_edge edge = edge_of_flow(sketch, changed, context, f);
        uint32_t top = profile->context_sensitive ? NONE : profile_outermost(profile, flow->name);
        edge.to = top - 1;
        if (top == NONE)
            sketch_add_node(sketch, profile->names[flow->name].text, edge);
        else
            array_push(sketch->edges, edge);
    }
}

void sketch_add_contexts(struct sketch *sketch, GHashTable *changed)
{
    const struct graph *graph = sketch->runs[0]->runner->plan->graph;
    const struct profile *profile = graph->profile;
    for (uint32_t c = 1; c < profile->context_count; c++) {
        const struct context *context = &profile->contexts[c];
        uint32_t node =
            sketch_add_node(sketch, profile->names[context->name].text,
                            edge_of_flow(sketch, changed, context->parent, sketch->runs[0]->flow_into[c]));
        sketch_node(sketch, node)->own[0] = (double)profile_own_samples(profile, c);
    }
    for (uint32_t c = 1; c < profile->context_count; c++)
        add_targets(sketch, changed, graph, c);
}
