/* Builds the whole forest of a view. */
#include "sim/explain/sketch.h"

#include "callgraph/support/pair_map.h"
#include "sim/analysis/frames.h"

#include <string.h>

static uint32_t add_node(struct sketch *sketch, const char *name, struct sketch_edge entry)
{
    entry.to = sketch->nodes->len;
    struct sketch_node node = {
        name, entry, entry.from == NONE ? entry.to : sketch_node(sketch, entry.from)->root, .function = NONE};
    g_array_append_val(sketch->nodes, node);
    return entry.to;
}

static const enum line inliner_lines[] = {
    [BY_NEITHER] = LINE_CALL, [BY_CGSCC] = LINE_CGSCC, [BY_POLICY] = LINE_POLICY};

static enum line line_of(const struct sketch *sketch, const struct outcome *const outcomes[2])
{
    static const enum line of_both[2][2] = {{LINE_CALL, LINE_SECOND}, {LINE_FIRST, LINE_POLICY}};
    if (!outcomes[0] && !outcomes[1])
        return LINE_NO_CALL;
    if (sketch->run_count == 1 && outcomes[0])
        return inliner_lines[outcomes[0]->inliner];
    return of_both[outcomes[0] && outcomes[0]->planned][outcomes[1] && outcomes[1]->planned];
}

static void settle_edge(const struct sketch *sketch, struct sketch_edge *edge)
{
    edge->line = line_of(sketch, edge->outcomes);
    if (edge->outcomes[0]) {
        edge->step = outcome_last_step(edge->outcomes[0]);
        edge->reason = outcome_last_reason(edge->outcomes[0]);
    }
}

/* --- Contexts: node c - 1 is context c. --- */

static struct sketch_edge edge_of_flow(const struct sketch *sketch, uint32_t context, uint32_t flow)
{
    struct sketch_edge edge = {.from = context - 1};
    if (flow != NONE)
        edge.calls = sketch->runs[0]->runner->plan->graph->flows[flow].weight;
    for (unsigned r = 0; r < sketch->run_count; r++)
        edge.outcomes[r] = outcome_of_flow(sketch->runs[r], flow);
    settle_edge(sketch, &edge);
    /* A context runs in one copy of its caller, where the call may have fared otherwise than in the body. */
    uint32_t child = flow == NONE ? NONE : sketch->runs[0]->runner->plan->graph->flows[flow].child;
    if (sketch->run_count == 1 && child != NONE && edge.outcomes[0]) {
        const struct context_outcome *final = &sketch->runs[0]->contexts[child];
        edge.line = inliner_lines[final->inliner];
        edge.step = final->step;
        edge.reason = final->reason;
    }
    return edge;
}

/* A call target without a context: a nested profile keeps its samples in the callee's own tree. */
static void add_targets(struct sketch *sketch, const struct graph *graph, uint32_t context)
{
    const struct profile *profile = graph->profile;
    for (uint32_t f = graph->context_flows[context].first; f < span_end(graph->context_flows[context]); f++) {
        const struct flow *flow = &graph->flows[f];
        if (flow->child != NONE || flow->name == NONE)
            continue;
        struct sketch_edge edge = edge_of_flow(sketch, context, f);
        uint32_t top =
            profile->context_sensitive ? NONE : profile_find_child(profile, ROOT_CONTEXT, 0, flow->name);
        edge.to = top - 1;
        if (top == NONE)
            add_node(sketch, profile->names[flow->name].text, edge);
        else
            g_array_append_val(sketch->edges, edge);
    }
}

static void add_contexts(struct sketch *sketch, const struct graph *graph)
{
    const struct profile *profile = graph->profile;
    for (uint32_t c = 1; c < profile->context_count; c++) {
        const struct context *context = &profile->contexts[c];
        uint32_t node = add_node(sketch, profile->names[context->name].text,
                                 edge_of_flow(sketch, context->parent, sketch->runs[0]->flow_into[c]));
        sketch_node(sketch, node)->own[0] = (double)profile_own_samples(profile, c);
    }
    for (uint32_t c = 1; c < profile->context_count; c++)
        add_targets(sketch, graph, c);
}

/* --- Calls --- */

struct builder {
    struct sketch *sketch;
    GHashTable *roots;      /* by function, or by the GUID of a name that has no body */
    GHashTable *children;   /* by parent, and callee with line */
    uint32_t *nodes[2];     /* of each inlined instance */
    uint32_t *twins[2];     /* each instance's counterpart in the other run, or NONE */
    GHashTable *by_call[2]; /* outcomes by site and callee */
};

static const struct plan *plan_of(const struct builder *builder, unsigned run)
{
    return builder->sketch->runs[run]->runner->plan;
}

static uint32_t root_node(struct builder *builder, uint32_t function, const char *name)
{
    const struct graph *graph = plan_of(builder, 0)->graph;
    if (function != NONE && graph->functions[function].definition != NONE)
        function = graph->functions[function].definition;
    bool defined = function != NONE && function_defined(&graph->program->functions[function]);
    uint64_t guid = defined ? 0 : name_guid(name, strlen(name));
    uint32_t node = pair_map_get(builder->roots, defined ? function : NONE, guid);
    if (node != NONE)
        return node;
    node = add_node(builder->sketch, name, (struct sketch_edge){.from = NONE});
    sketch_node(builder->sketch, node)->function = defined ? function : NONE;
    pair_map_set(builder->roots, defined ? function : NONE, guid, node);
    return node;
}

static uint32_t node_of(struct builder *builder, unsigned run, uint32_t instance)
{
    const struct plan *plan = plan_of(builder, run);
    return plan->instances[instance].site == NONE
               ? root_node(builder, instance, plan_facts(plan, instance)->name)
               : builder->nodes[run][instance];
}

/* The same call in the other run, if that has the body which holds it. */
static const struct outcome *twin_of(const struct builder *builder, unsigned run,
                                     const struct outcome *outcome)
{
    const struct site *site = &plan_of(builder, run)->sites[outcome->site];
    uint32_t twin = builder->twins[run][site->instance];
    if (twin == NONE)
        return NULL;
    uint32_t index = pair_map_get(builder->by_call[!run],
                                  plan_site_in(plan_of(builder, !run), twin, site->call, outcome->callee),
                                  outcome->callee);
    return index == NONE ? NULL : &builder->sketch->runs[!run]->all[index];
}

static struct sketch_edge edge_of_outcome(struct builder *builder, unsigned run,
                                          const struct outcome *outcome)
{
    struct sketch_edge edge = {node_of(builder, run, plan_of(builder, run)->sites[outcome->site].instance),
                               .calls = MAX(outcome->weight, 0)};
    edge.outcomes[run] = outcome;
    edge.outcomes[!run] = twin_of(builder, run, outcome);
    if (edge.outcomes[!run])
        edge.calls = MAX(edge.calls, edge.outcomes[!run]->weight);
    settle_edge(builder->sketch, &edge);
    return edge;
}

static void add_copy(struct builder *builder, unsigned run, uint32_t instance)
{
    const struct plan *plan = plan_of(builder, run);
    const struct instance *copy = &plan->instances[instance];
    const struct outcome *outcome =
        &builder->sketch->runs[run]->all[pair_map_get(builder->by_call[run], copy->site, copy->function)];
    struct sketch_edge edge = edge_of_outcome(builder, run, outcome);
    const struct outcome *twin = edge.outcomes[!run];
    builder->twins[run][instance] =
        twin && twin->planned ? plan_of(builder, !run)->sites[twin->site].inlined : NONE;
    uint64_t kind = ((uint64_t)copy->function * LINE_COUNT) + edge.line;
    uint32_t index = pair_map_get(builder->children, edge.from, kind);
    if (index == NONE) {
        index = add_node(builder->sketch, outcome->name, (struct sketch_edge){edge.from, .line = edge.line});
        pair_map_set(builder->children, edge.from, kind, index);
    }
    builder->nodes[run][instance] = index;
    if (run && edge.line == LINE_POLICY)
        return;
    struct sketch_node *node = sketch_node(builder->sketch, index);
    if (!node->copies++ || edge.calls > node->entry.calls) {
        memcpy((void *)node->entry.outcomes, (const void *)edge.outcomes, sizeof edge.outcomes);
        node->entry.step = edge.step;
    }
    node->entry.calls += edge.calls;
    sketch_node(builder->sketch, node->root)->bodies++;
}

static void add_run(struct builder *builder, unsigned run)
{
    struct sketch *sketch = builder->sketch;
    const struct plan *plan = plan_of(builder, run);
    const struct profile *profile = plan->graph->profile;
    for (uint32_t i = 0; i < plan->instance_count; i++) {
        builder->twins[run][i] = sketch->run_count > 1 ? i : NONE;
        if (plan->instances[i].site != NONE)
            add_copy(builder, run, i);
    }
    for (uint32_t c = 1; c < profile->context_count; c++) {
        uint32_t owner = plan->owners[c].instance;
        uint32_t node = owner != NONE
                            ? node_of(builder, run, owner)
                            : root_node(builder, NONE, profile->names[profile->contexts[c].name].text);
        sketch_node(sketch, node)->own[run] += (double)profile_own_samples(profile, c);
    }
    for (uint32_t i = 0; i < sketch->runs[run]->count; i++) {
        const struct outcome *outcome = &sketch->runs[run]->all[i];
        if (outcome->planned || outcome->weight < 1)
            continue;
        struct sketch_edge edge = edge_of_outcome(builder, run, outcome);
        /* What the other run inlined is in the tree, and the first run has drawn what both left. */
        if ((sketch->run_count > 1 && edge.line < LINE_CGSCC) ||
            (run && edge.outcomes[0] && edge.outcomes[0]->weight >= 1))
            continue;
        edge.to = root_node(builder, outcome->callee, outcome->name);
        g_array_append_val(sketch->edges, edge);
    }
}

static void add_calls(struct sketch *sketch)
{
    g_autoptr(GHashTable) roots = pair_map_new();
    g_autoptr(GHashTable) children = pair_map_new();
    struct builder builder = {sketch, roots, .children = children};
    for (unsigned r = 0; r < sketch->run_count; r++) {
        const struct outcomes *run = sketch->runs[r];
        builder.nodes[r] = g_new0(uint32_t, run->runner->plan->instance_count + 1);
        builder.twins[r] = g_new0(uint32_t, run->runner->plan->instance_count + 1);
        builder.by_call[r] = pair_map_new();
        for (uint32_t i = 0; i < run->count; i++)
            pair_map_set(builder.by_call[r], run->all[i].site, run->all[i].callee, i);
    }
    for (unsigned r = 0; r < sketch->run_count; r++)
        add_run(&builder, r);
    for (unsigned r = 0; r < sketch->run_count; r++) {
        g_free(builder.nodes[r]);
        g_free(builder.twins[r]);
        g_hash_table_unref(builder.by_call[r]);
    }
}

struct sketch *sketch_new(const struct runner *first, const struct runner *second, enum view view)
{
    struct sketch *sketch = g_new(struct sketch, 1);
    *sketch = (struct sketch){view,
                              second ? 2 : 1,
                              {outcomes_new(first), second ? outcomes_new(second) : NULL},
                              ARRAY_OF(struct sketch_node),
                              .edges = ARRAY_OF(struct sketch_edge)};
    if (view == VIEW_CONTEXTS)
        add_contexts(sketch, first->plan->graph);
    else
        add_calls(sketch);
    for (uint32_t n = sketch->nodes->len; n-- > 0;) {
        struct sketch_node *node = sketch_node(sketch, n);
        sketch->samples += node->own[0];
        for (int r = 0; r < 2; r++) {
            node->total[r] += node->own[r];
            if (node->entry.from != NONE)
                sketch_node(sketch, node->entry.from)->total[r] += node->total[r];
        }
    }
    return sketch;
}

void sketch_free(struct sketch *sketch)
{
    outcomes_free(sketch->runs[0]);
    outcomes_free(sketch->runs[1]);
    g_array_unref(sketch->nodes);
    g_array_unref(sketch->edges);
    g_free(sketch);
}
