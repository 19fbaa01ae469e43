/*
 * What the profile says of each function's blocks: how much of it runs, and how many instructions that takes.
 * The blocks are those that the sample loader sees, so their work is scaled to the simplified function. That
 * holds its trivial calls already, and so a callee's work counts only as far as other calls enter it.
 */
#include "callgraph/graph/graph.h"

/* For each name, the weight of the trivial calls to it. */
static double *weigh_trivial_calls(const struct graph *graph)
{
    double *weights = g_new0(double, graph->profile->name_count + 1);
    for (uint32_t f = 0; f < graph->flow_count; f++) {
        const struct flow *flow = &graph->flows[f];
        if (flow->name != NONE && flow->home_call != NONE &&
            graph->program->functions[flow->home].calls[flow->home_call].trivial)
            weights[flow->name] += flow->weight;
    }
    return weights;
}

static double block_total(const struct graph *graph, uint32_t id, uint32_t block)
{
    struct span list = graph->profile->names[graph->functions[id].own_name].contexts;
    double count = 0;
    for (uint32_t i = list.first; i < span_end(list); i++)
        count += (double)graph_block_count(graph, graph->profile->contexts_by_name[i],
                                           &graph->program->functions[id], block);
    return count;
}

static void weigh_function(struct graph *graph, uint32_t id, double trivial_calls)
{
    const struct function *function = &graph->program->functions[id];
    double ran = 0, size = 0, work = 0, entered = 0, peak = 0;
    for (uint32_t block = 0; block < function->block_count; block++) {
        double count = block_total(graph, id, block), block_size = function->blocks[block].size;
        entered = block ? entered : count;
        peak = MAX(peak, count);
        ran += count > 0 ? block_size : 0;
        size += block_size;
        work += count * block_size;
    }
    double own = 1 - MIN(trivial_calls / MAX(entered, 1), 1);
    graph->work += own * work * function->simplified_size / MAX(size, 1);
    graph->functions[id].ran = function->block_count ? (float)MIN(ran / function->size, 1) : 1;
    graph->functions[id].hottest_block = (float)peak;
}

void graph_weigh_blocks(struct graph *graph)
{
    g_autofree double *trivial_calls = weigh_trivial_calls(graph);
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        uint32_t name = graph->functions[f].own_name;
        if (name != NONE && graph->home[name] == f)
            weigh_function(graph, f, trivial_calls[name]);
    }
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        uint32_t name = graph->functions[f].own_name;
        if (name == NONE || graph->home[name] == NONE)
            continue;
        graph->functions[f].ran = graph->functions[graph->home[name]].ran;
        graph->functions[f].hottest_block = graph->functions[graph->home[name]].hottest_block;
    }
}
