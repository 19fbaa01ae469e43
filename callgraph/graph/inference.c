#include "callgraph/graph/inference.h"

#include <math.h>

enum { ROUNDS = 30 };

struct node {
    double count; /* in all contexts, if it is `recorded` */
    double inflow, outflow;
    uint32_t ways; /* how many of its jumps lead to a block that may run */
    bool recorded, has_jump;
};

struct fitting {
    const struct function *function;
    struct node *nodes; /* for each block */
    double *flows;      /* for each jump */
};

static void note_record(const struct record *record, double *count, struct node *node)
{
    node->recorded |= record != NULL;
    *count = MAX(*count, record ? (double)record->count : 0);
}

/* A block has the greatest count among its own probes and those of its calls. */
static void add_context(const struct graph *graph, uint32_t context, const struct function *function,
                        struct node *nodes)
{
    for (uint32_t block = 0, call = 0; block < function->block_count; block++) {
        double count = 0;
        for (uint32_t i = function->blocks[block].locations.first;
             i < span_end(function->blocks[block].locations); i++) {
            uint64_t location = graph_follow_move(graph, &function->locations[i], function->locations[i]);
            note_record(profile_find_record(graph->profile, context, location), &count, &nodes[block]);
        }
        for (; call < function->call_count && function->body[call].block <= block; call++)
            if (graph_counts_call(graph, &function->calls[call]) && function->calls[call].scope == NONE)
                note_record(profile_find_record(graph->profile, context,
                                                graph_location(graph, &function->calls[call].place)),
                            &count, &nodes[block]);
        nodes[block].count += count;
    }
}

static bool may_run(const struct node *node)
{
    return !node->recorded || node->count > 0;
}

/* Each block divides its count, or else what has entered it so far, evenly among its jumps. */
static void start_flows(const struct fitting *fitting)
{
    const struct function *function = fitting->function;
    struct node *nodes = fitting->nodes;
    for (uint32_t i = 0; i < function->jump_count; i++) {
        nodes[function->jumps[i].from].has_jump = true;
        nodes[function->jumps[i].from].ways += may_run(&nodes[function->jumps[i].to]);
    }
    for (uint32_t i = 0; i < function->jump_count; i++) {
        struct node *from = &nodes[function->jumps[i].from], *to = &nodes[function->jumps[i].to];
        fitting->flows[i] =
            may_run(to) ? (from->recorded ? from->count : MAX(from->inflow, 1)) / from->ways : 0;
        to->inflow += fitting->flows[i];
    }
}

static void sum_flows(const struct fitting *fitting)
{
    const struct function *function = fitting->function;
    for (uint32_t block = 0; block < function->block_count; block++)
        fitting->nodes[block].inflow = fitting->nodes[block].outflow = 0;
    for (uint32_t i = 0; i < function->jump_count; i++) {
        fitting->nodes[function->jumps[i].from].outflow += fitting->flows[i];
        fitting->nodes[function->jumps[i].to].inflow += fitting->flows[i];
    }
}

/*
 * The flow that should pass through a block: its count, or else the geometric mean of its inflow and outflow.
 */
static double wanted_flow(const struct fitting *fitting, uint32_t block)
{
    const struct node *node = &fitting->nodes[block];
    if (node->recorded)
        return node->count;
    if (!block)
        return node->outflow;
    return node->has_jump ? sqrt(node->inflow * node->outflow) : node->inflow;
}

/* Scales the jumps out of each block, or those into it, to the flow that should pass there. */
static void scale_flows(const struct fitting *fitting, bool outgoing)
{
    sum_flows(fitting);
    for (uint32_t i = 0; i < fitting->function->jump_count; i++) {
        uint32_t block = outgoing ? fitting->function->jumps[i].from : fitting->function->jumps[i].to;
        double sum = outgoing ? fitting->nodes[block].outflow : fitting->nodes[block].inflow;
        if (sum > 0)
            fitting->flows[i] *= wanted_flow(fitting, block) / sum;
    }
}

/* Each block without a record takes its source from the predecessor that sends it the most flow. */
static struct inferred_block *list_shares(const struct fitting *fitting)
{
    const struct function *function = fitting->function;
    struct inferred_block *blocks = g_new0(struct inferred_block, function->block_count);
    g_autofree double *heaviest = g_new0(double, function->block_count);
    for (uint32_t block = 0; block < function->block_count; block++)
        blocks[block] = (struct inferred_block){.source = NONE};
    for (uint32_t i = 0; i < function->jump_count; i++) {
        struct jump jump = function->jumps[i];
        uint32_t source = fitting->nodes[jump.from].recorded ? jump.from : blocks[jump.from].source;
        if (fitting->nodes[jump.to].recorded || source == NONE || fitting->flows[i] <= heaviest[jump.to])
            continue;
        heaviest[jump.to] = fitting->flows[i];
        blocks[jump.to] =
            (struct inferred_block){source, wanted_flow(fitting, jump.to) / fitting->nodes[source].count};
    }
    return blocks;
}

static bool has_unrecorded_call(const struct function *function, const struct node *nodes)
{
    for (uint32_t i = 0; i < function->call_count; i++)
        if (function->body[i].block < function->block_count && !nodes[function->body[i].block].recorded)
            return true;
    return false;
}

struct inferred_block *graph_infer_blocks(const struct graph *graph, uint32_t name)
{
    const struct function *function =
        graph->home[name] == NONE ? NULL : &graph->program->functions[graph->home[name]];
    if (!graph->profile->probe_based || !function || !function->jump_count || !function->call_count)
        return NULL;
    g_autofree struct node *nodes = g_new0(struct node, function->block_count);
    struct span contexts = graph->profile->names[name].contexts;
    for (uint32_t i = contexts.first; i < span_end(contexts); i++)
        add_context(graph, graph->profile->contexts_by_name[i], function, nodes);
    if (!has_unrecorded_call(function, nodes))
        return NULL;
    g_autofree double *flows = g_new(double, function->jump_count);
    const struct fitting fitting = {function, nodes, flows};
    start_flows(&fitting);
    for (int round = 0; round < ROUNDS; round++) {
        scale_flows(&fitting, false);
        scale_flows(&fitting, true);
    }
    sum_flows(&fitting);
    return list_shares(&fitting);
}

bool graph_infers_call(const struct graph *graph, uint32_t function, uint32_t call)
{
    uint32_t name = graph->functions[function].own_name;
    const struct inferred_block *inferred = name == NONE ? NULL : graph->inferred->pdata[name];
    const struct function *home = inferred ? &graph->program->functions[graph->home[name]] : NULL;
    return home && home->call_count == graph->program->functions[function].call_count &&
           home->body[call].block < home->block_count && inferred[home->body[call].block].source != NONE;
}
