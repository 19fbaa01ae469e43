/*
 * The view of calls, from the trees that the linker keeps. With two runs, a function's two trees are walked
 * in step as far as both inline. A call that only one inlines becomes an edge to the callee's own body.
 */
#include "sim/sketch/parts.h"

#include "callgraph/support/pair_map.h"
#include "inliner/plan/pairs.h"
#include "sim/analysis/attribution.h"
#include "sim/estimator.h"

struct side {
    const struct runner *runner;
    const struct plan *built;
    uint32_t *nodes; /* for each instance: the node that holds its code, or NONE */
    double *bytes;   /* for each instance, with all that is inlined into it */
};

struct builder {
    struct sketch *sketch;
    GHashTable *changed;
    GHashTable *roots;    /* by function, or by the GUID of a name that has no body */
    GHashTable *children; /* by parent, and callee with line */
    GHashTable *reasons;  /* from a run and an open site to its outcome, if a flow passes it */
    struct side sides[2];
};

static uint32_t root_node(struct builder *builder, uint32_t function, const char *name)
{
    const struct graph *graph = builder->sides[0].built->graph;
    function = function == NONE ? NONE : pipeline_symbol(builder->sides[0].runner->pipeline, function);
    bool defined = function != NONE && function_defined(&graph->program->functions[function]);
    uint64_t guid = defined ? 0 : name_guid(name, strlen(name));
    uint32_t node = pair_map_get(builder->roots, defined ? function : NONE, guid);
    if (node != NONE)
        return node;
    node = sketch_add_node(builder->sketch, defined ? graph->program->functions[function].name : name,
                           (struct sketch_edge){.from = NONE});
    sketch_node(builder->sketch, node)->function = defined ? function : NONE;
    pair_map_set(builder->roots, defined ? function : NONE, guid, node);
    return node;
}

static uint32_t tree_of(const struct side *side, uint32_t function)
{
    const struct pipeline *pipeline = side->runner->pipeline;
    return pipeline->functions[function].linked ? expanded_root(pipeline, function) : NONE;
}

static uint32_t add_copy(struct builder *builder, uint32_t parent, const struct site *site, enum line line)
{
    const struct side *side = &builder->sides[0];
    const struct instance *copy = &side->built->instances[site->inlined];
    uint32_t symbol = pipeline_symbol(side->runner->pipeline, copy->function);
    uint64_t kind = ((uint64_t)(symbol == NONE ? copy->function : symbol) * LINE_COUNT) + line;
    uint32_t index = pair_map_get(builder->children, parent, kind);
    if (index == NONE) {
        index = sketch_add_node(builder->sketch, plan_facts(side->built, copy->function)->name,
                                (struct sketch_edge){parent, .line = line});
        pair_map_set(builder->children, parent, kind, index);
    }
    struct sketch_node *node = sketch_node(builder->sketch, index);
    if (!node->copies++ || site->weight > node->entry.calls)
        node->entry.step = copy->step;
    node->entry.calls += MAX(site->weight, 0);
    sketch_node(builder->sketch, node->root)->bodies++;
    return index;
}

/*
 * Maps open sites to their outcomes, so that the policy's reason can be shown where no later inliner decided.
 */
static void take_reasons(const struct builder *builder, unsigned run, GHashTable *reasons)
{
    const struct outcomes *outcomes = builder->sketch->runs[run];
    const struct graph *graph = outcomes->runner->plan->graph;
    for (uint32_t flow = 0; flow < graph->flow_count; flow++) {
        const struct outcome *call = outcome_of_flow(outcomes, flow);
        uint32_t site = pipeline_expand(outcomes->runner->pipeline)->flow_sites[flow];
        if (call && site != NONE && call->inliner == BY_NEITHER)
            pair_map_set(reasons, run, site, outcomes->of_flow[flow]);
    }
}

/* An edge for an open site, with why it was left. */
static struct sketch_edge left_call(const struct builder *builder, unsigned run, uint32_t site, uint32_t from,
                                    double calls)
{
    const struct plan *built = builder->sides[run].built;
    const struct site *left = &built->sites[site];
    struct sketch_edge edge = {from, .line = LINE_CALL, .calls = calls,
                               .reason = left->callee == NONE ? REASON_NOT_PROMOTABLE : REASON_NO_DEFINITION};
    uint32_t index = pair_map_get(builder->reasons, run, site);
    const struct outcome *call = index == NONE ? NULL : &builder->sketch->runs[run]->all[index];
    const struct decision *last =
        left->callee == NONE || left->decision == NONE ? NULL : &built->decisions->at[left->decision];
    bool unseen = built->rules.build.lto == LTO_THIN && rules_flag(&built->rules, P_CGSCC) && left->variant &&
                  (!last || last->step != AT_LINK);
    if (left->callee != NONE && graph_same_symbol(built->graph, left->callee, plan_root(built, site))) {
        edge.reason = REASON_RECURSIVE;
    } else if (unseen) {
        edge.reason = REASON_NOT_IMPORTED;
        edge.step = AT_LINK;
    } else if (last) {
        edge.reason = last->reason;
        edge.step = last->step;
    } else if (call) {
        edge.reason = outcome_last_reason(call);
        edge.step = outcome_last_step(call);
    }
    return edge;
}

/* --- One run --- */

static void add_tree(struct builder *builder, uint32_t function, Uint32Array *instances)
{
    const struct side *side = &builder->sides[0];
    const struct plan *built = side->built;
    plan_list_instances(built, tree_of(side, function), array_resize(instances, 0));
    side->nodes[tree_of(side, function)] = root_node(builder, function, plan_facts(built, function)->name);
    for (guint i = 1; i < instances->len; i++) {
        uint32_t instance = instances->at[i];
        const struct site *site = &built->sites[built->instances[instance].site];
        side->nodes[instance] = add_copy(builder, side->nodes[site->instance], site,
                                         inliner_lines[built->instances[instance].inliner]);
    }
}

static void add_call(struct builder *builder, uint32_t index, uint32_t callee, const char *name, double calls)
{
    const struct side *side = &builder->sides[0];
    const struct site *site = &side->built->sites[index];
    if (site->state != SITE_OPEN || calls < 1 || side->nodes[site->instance] == NONE)
        return;
    struct sketch_edge edge = left_call(builder, 0, index, side->nodes[site->instance], calls);
    edge.to = root_node(builder, callee, name);
    array_push(builder->sketch->edges, edge);
}

/* An indirect call's targets are known only from the profile's flows. */
static void add_open_calls(struct builder *builder)
{
    const struct side *side = &builder->sides[0];
    const struct plan *built = side->built;
    for (uint32_t s = 0; s < built->site_count; s++)
        if (built->sites[s].callee != NONE)
            add_call(builder, s, built->sites[s].callee, plan_facts(built, built->sites[s].callee)->name,
                     built->sites[s].weight);
    for (uint32_t f = 0; f < built->graph->flow_count; f++) {
        uint32_t site = pipeline_expand(side->runner->pipeline)->flow_sites[f];
        const struct outcome *call = outcome_of_flow(builder->sketch->runs[0], f);
        if (site != NONE && built->sites[site].callee == NONE && call && built->graph->flows[f].name != NONE)
            add_call(builder, site, call->callee, call->name, built->graph->flows[f].weight);
    }
}

/* --- Two runs --- */

static void add_difference(struct builder *builder, unsigned run, uint32_t index, uint32_t left)
{
    const struct side *side = &builder->sides[run];
    const struct site *site = &side->built->sites[index];
    const char *name = plan_facts(side->built, site->callee)->name;
    if (!changed_calls_have(builder->changed, side->built, index, name))
        return;
    const struct model *model = &side->runner->testbed->model;
    struct sketch_edge edge =
        left_call(builder, !run, left, side->nodes[site->instance], MAX(site->weight, 0));
    edge.line = run ? LINE_SECOND : LINE_FIRST;
    edge.to = root_node(builder, site->callee, name);
    edge.bytes = side->bytes[site->inlined];
    edge.time = edge.calls * price_of_call(model, COST_TIME, side->built, index, site->callee) /
                MAX(model_cost(model, COST_TIME, &side->runner->terms), 1);
    array_push(builder->sketch->edges, edge);
}

/* The sites that only the second run inlines, in the instance that stands for one of the first run's. */
static void compare_second(struct builder *builder, uint32_t first_instance, uint32_t call, uint32_t instance)
{
    const struct plan *first = builder->sides[0].built, *second = builder->sides[1].built;
    for (uint32_t s = second->instances[instance].first_site + call; s != NONE;
         s = second->sites[s].promoted) {
        uint32_t same = plan_site_for_symbol(first, first_instance, call, second->sites[s].callee);
        if (second->sites[s].state == SITE_INLINED && first->sites[same].state == SITE_OPEN)
            add_difference(builder, 1, s, same);
    }
}

static uint32_t compare_site(void *data, uint32_t index, uint32_t other_instance)
{
    struct builder *builder = data;
    const struct side *side = &builder->sides[0], *other = &builder->sides[1];
    const struct site *site = &side->built->sites[index];
    if (!site->is_promotion)
        compare_second(builder, site->instance, site->call, other_instance);
    if (site->state != SITE_INLINED)
        return NONE;
    uint32_t counterpart = plan_site_for_symbol(other->built, other_instance, site->call, site->callee);
    const struct site *same = &other->built->sites[counterpart];
    if (same->state == SITE_OPEN)
        add_difference(builder, 0, index, counterpart);
    if (same->state != SITE_INLINED || !graph_same_symbol(side->built->graph, same->callee, site->callee))
        return NONE;
    side->nodes[site->inlined] = other->nodes[same->inlined] =
        add_copy(builder, side->nodes[site->instance], site, LINE_BOTH);
    return same->inlined;
}

static void add_trees_of_both(struct builder *builder, uint32_t function)
{
    const struct side *sides = builder->sides;
    const uint32_t roots[] = {tree_of(&sides[0], function), tree_of(&sides[1], function)};
    for (unsigned run = 0; run < 2; run++)
        if (roots[run] != NONE)
            sides[run].nodes[roots[run]] =
                root_node(builder, function, plan_facts(sides[0].built, function)->name);
    if (roots[0] != NONE)
        plan_walk_pair(sides[0].built, roots[0], sides[1].built, roots[1], compare_site, builder);
}

/* --- Both --- */

static struct side side_of(const struct runner *runner, bool with_bytes)
{
    const struct plan *built = expanded_plan(runner->pipeline);
    struct side side = {runner, built, g_new(uint32_t, built->instance_count + 1),
                        with_bytes ? bytes_by_instance(runner) : NULL};
    memset(side.nodes, 0xff, built->instance_count * sizeof *side.nodes);
    for (uint32_t i = built->instance_count; with_bytes && i-- > 0;)
        if (built->instances[i].site != NONE)
            side.bytes[built->sites[built->instances[i].site].instance] += side.bytes[i];
    return side;
}

/*
 * A copy without a node adds its samples to the copy around it. Code that the facts lack gets a node from the
 * profile.
 */
static void add_samples(struct builder *builder, unsigned run)
{
    const struct side *side = &builder->sides[run];
    const DoubleArray *samples = pipeline_expand(side->runner->pipeline)->instance_samples;
    for (uint32_t i = 0; i < side->built->instance_count; i++) {
        uint32_t site = side->built->instances[i].site;
        if (side->nodes[i] == NONE && site != NONE)
            side->nodes[i] = side->nodes[side->built->sites[site].instance];
        if (side->nodes[i] != NONE && i < samples->len)
            sketch_node(builder->sketch, side->nodes[i])->own[run] += samples->at[i];
    }
    const struct profile *profile = side->built->graph->profile;
    for (uint32_t c = 1; c < profile->context_count; c++) {
        if (side->runner->plan->owners[c].instance != NONE)
            continue;
        uint32_t node = root_node(builder, NONE, profile->names[profile->contexts[c].name].text);
        sketch_node(builder->sketch, node)->own[run] += (double)profile_own_samples(profile, c);
    }
}

void sketch_add_calls(struct sketch *sketch, GHashTable *changed)
{
    g_autoptr(GHashTable) roots = pair_map_new(), children = pair_map_new(), reasons = pair_map_new();
    g_autoptr(Uint32Array) instances = array_new(Uint32Array);
    struct builder builder = {sketch, changed, roots, children, .reasons = reasons};
    g_assert(sketch->run_count > 0);
    for (unsigned r = 0; r < sketch->run_count; r++) {
        builder.sides[r] = side_of(sketch->runs[r]->runner, changed != NULL);
        take_reasons(&builder, r, reasons);
    }
    for (uint32_t f = 0; f < sketch->runs[0]->runner->testbed->program->function_count; f++) {
        if (!function_defined(plan_facts(builder.sides[0].built, f)))
            continue;
        if (changed)
            add_trees_of_both(&builder, f);
        else if (tree_of(&builder.sides[0], f) != NONE)
            add_tree(&builder, f, instances);
    }
    if (!changed)
        add_open_calls(&builder);
    for (unsigned r = 0; r < sketch->run_count; r++)
        add_samples(&builder, r);
    for (unsigned r = 0; r < sketch->run_count; r++) {
        g_free(builder.sides[r].nodes);
        g_free(builder.sides[r].bytes);
    }
}
