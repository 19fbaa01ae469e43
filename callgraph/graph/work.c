/*
 * Weighs each function's basic blocks by the profile: how much of the function runs, and how many machine
 * instructions it executes if it is compiled by itself.
 *
 * That machine code already has the function's trivial calls inlined, with one pass through each of their
 * loops. So a callee's own work is counted only for the calls to it that are not trivial, and for the further
 * passes through its loops.
 */
#include "callgraph/graph/graph.h"

/* How often a context is entered: by all calls, and by trivial ones. */
struct entries {
    double all, trivial;
};

/* For each context. Calls without a context of their own go to the callee's outermost one. */
static struct entries *count_entries(const struct graph *graph)
{
    struct entries *entries = g_new0(struct entries, graph->profile->context_count);
    for (uint32_t f = 0; f < graph->flow_count; f++) {
        const struct flow *flow = &graph->flows[f];
        uint32_t context = flow->child != NONE || flow->name == NONE
                               ? flow->child
                               : profile_outermost(graph->profile, flow->name);
        if (context == NONE)
            continue;
        double weight = MAX(flow->weight, 1);
        entries[context].all += weight;
        if (flow->home_call != NONE && graph->program->functions[flow->home].calls[flow->home_call].trivial)
            entries[context].trivial += weight;
    }
    return entries;
}

static double trivial_share(const struct graph *graph, uint32_t context, struct entries entries)
{
    const struct context *own = &graph->profile->contexts[context];
    double all = own->parent == ROOT_CONTEXT ? MAX(entries.all, (double)own->entry) : entries.all;
    return all > 0 ? entries.trivial / all : 0;
}

/*
 * If the importer did not measure it, a block's work is its share of the simplified function's IR
 * instructions, at any level.
 */
static double block_work(const struct function *function, uint32_t block, int level)
{
    return function->has_work
               ? (double)function->blocks[block].work[level] / WORK_UNITS
               : (double)function->blocks[block].size * function->simplified_size / MAX(function->size, 1);
}

static void weigh_function(struct graph *graph, uint32_t id, const struct entries *entries)
{
    const struct function *function = &graph->program->functions[id];
    struct span list = graph->profile->names[graph->functions[id].own_name].contexts;
    g_autofree double *totals = g_new0(double, function->block_count);
    for (uint32_t i = list.first; i < span_end(list); i++) {
        uint32_t context = graph->profile->contexts_by_name[i];
        double work[MEASURED_LEVELS] = {0}, trivial = trivial_share(graph, context, entries[context]);
        double in_caller = trivial * (double)graph_block_count(graph, context, function, 0);
        for (uint32_t block = 0; block < function->block_count; block++) {
            double count = (double)graph_block_count(graph, context, function, block);
            totals[block] += count;
            count -= MIN(trivial * count, in_caller);
            for (int level = 0; level < MEASURED_LEVELS && count > 0; level++)
                work[level] += count * block_work(function, block, level);
        }
        /* Facts without blocks say nothing of the work, and then each sample stands for an instruction. */
        for (int level = 0; level < MEASURED_LEVELS; level++)
            graph->context_counts[context].work[level] =
                (float)(function->block_count ? work[level] : (double)graph->context_counts[context].samples);
        graph->work.instructions += graph->context_counts[context].work[OPTIMIZE_FOR_SPEED];
    }
    double ran = 0, peak = 0;
    for (uint32_t block = 0; block < function->block_count; block++) {
        peak = MAX(peak, totals[block]);
        ran += totals[block] > 0 ? function->blocks[block].size : 0;
    }
    graph->functions[id].ran = function->block_count ? (float)MIN(ran / function->size, 1) : 1;
    graph->functions[id].hottest_block = (float)peak;
}

static void weigh_call(struct graph *graph, const struct flow *flow)
{
    const struct function *functions = graph->program->functions, *caller = &functions[flow->home];
    if (caller->calls[flow->home_call].trivial)
        return;
    uint32_t named = caller->body[flow->home_call].callee,
             entered = flow->name == NONE ? NONE : graph->home[flow->name];
    graph->work.calls += caller->has_work ? flow->weight : 0;
    if (entered != NONE && functions[entered].has_work && functions[entered].simplified_stack_bytes)
        graph->work.calls_with_locals += flow->weight;
    if (named != NONE && !function_defined(&functions[graph->functions[named].body]))
        graph->work.library_calls += flow->weight;
}

void graph_weigh_blocks(struct graph *graph)
{
    g_autofree struct entries *entries = count_entries(graph);
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        uint32_t name = graph->functions[f].own_name;
        if (name != NONE && graph->home[name] == f)
            weigh_function(graph, f, entries);
    }
    for (uint32_t f = 0; f < graph->flow_count; f++)
        if (graph->flows[f].home_call != NONE)
            weigh_call(graph, &graph->flows[f]);
    if (graph->work.instructions <= 0)
        graph->work.instructions = (double)graph->samples;
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        uint32_t name = graph->functions[f].own_name;
        if (name == NONE || graph->home[name] == NONE)
            continue;
        graph->functions[f].ran = graph->functions[graph->home[name]].ran;
        graph->functions[f].hottest_block = graph->functions[graph->home[name]].hottest_block;
    }
}
