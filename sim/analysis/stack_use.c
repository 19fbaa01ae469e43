#include "sim/analysis/stack_use.h"

#include "inliner/pipeline/frames.h"
#include "inliner/pipeline/routes.h"

enum { RETURN_ADDRESS_BYTES = 8 };

double stack_frame_bytes(const struct runner *runner, uint32_t function)
{
    return runner->pipeline->functions[function].linked
               ? round(pipeline_own_frame(runner->pipeline, function) +
                       pipeline_inlined_frame(runner->pipeline, function, SPILL_SHARE, NULL))
               : 0;
}

StackPartArray *stack_frame_parts(const struct runner *runner, uint32_t function)
{
    StackPartArray *parts = array_new(StackPartArray);
    if (!runner->pipeline->functions[function].linked)
        return parts;
    g_auto(TreeCallArray) chain = {0};
    pipeline_inlined_frame(runner->pipeline, function, SPILL_SHARE, &chain);
    for (uint32_t i = 0; i < chain.len; i++) {
        struct stack_part part = {
            chain.at[i].callee,
            round(stack_copy_bytes(runner->pipeline->graph, &chain.at[i].copy, SPILL_SHARE))};
        if (part.bytes > 0)
            array_push(parts, part);
    }
    return parts;
}

static int largest_first(const void *a, const void *b)
{
    return COMPARE(((const struct stack_part *)b)->bytes, ((const struct stack_part *)a)->bytes);
}

StackPartArray *stack_largest_frames(const struct runner *runner)
{
    StackPartArray *frames = array_new(StackPartArray);
    for (uint32_t f = 0; f < runner->testbed->program->function_count; f++)
        if (runner->pipeline->functions[f].linked)
            array_push(frames, (struct stack_part){f, stack_frame_bytes(runner, f)});
    array_sort(frames, largest_first);
    return frames;
}

/* A frame on the way down through the contexts. */
struct level {
    uint32_t function, caller; /* `caller` is the index of a level, or NONE */
    double depth;              /* the bytes of this frame and all its callers' */
};
DEFINE_ARRAY(LevelArray, struct level);

struct descent {
    const struct runner *runner;
    double *frames; /* for each function; negative until it is asked for */
    LevelArray *levels;
    uint32_t deepest;
};

static const struct level *level_at(const struct descent *descent, uint32_t index)
{
    return &descent->levels->at[index];
}

/* Adds a level for a call, and returns it. For code that the program lacks, returns the caller's level. */
static uint32_t enter(struct descent *descent, uint32_t caller, uint32_t callee)
{
    uint32_t function = callee == NONE ? NONE : pipeline_symbol(descent->runner->pipeline, callee);
    if (function == NONE || !descent->runner->pipeline->functions[function].linked)
        return caller;
    if (descent->frames[function] < 0)
        descent->frames[function] =
            stack_frame_bytes(descent->runner, function) + (double)RETURN_ADDRESS_BYTES;
    struct level level = {function, caller,
                          descent->frames[function] +
                              (caller == NONE ? 0 : level_at(descent, caller)->depth)};
    uint32_t index = array_push(descent->levels, level)->len - 1;
    if (descent->deepest == NONE || level.depth > level_at(descent, descent->deepest)->depth)
        descent->deepest = index;
    return index;
}

/* Where a context runs. */
struct place_in_binary {
    const struct tree *tree; /* NULL if the binary has no code of it */
    uint32_t scope;          /* as in a struct flow_target */
    uint32_t level;
};

static struct place_in_binary call_function(struct descent *descent, uint32_t level, uint32_t callee)
{
    const struct pipeline *pipeline = descent->runner->pipeline;
    uint32_t symbol = callee == NONE ? NONE : pipeline_symbol(pipeline, callee);
    bool built = symbol != NONE && pipeline->functions[symbol].body != NONE;
    return (struct place_in_binary){built ? pipeline_linked_body(pipeline, symbol)->ir.tree : NULL, NONE,
                                    enter(descent, level, callee)};
}

static struct place_in_binary follow_flow(struct descent *descent, struct place_in_binary from,
                                          const struct passage *flow)
{
    if (flow->scope != NONE)
        return (struct place_in_binary){from.tree, flow->scope, from.level};
    if (flow->inlined)
        return (struct place_in_binary){flow->inlined, NONE, from.level};
    return call_function(descent, from.level, flow->callee);
}

/* Visits all contexts in index order, which puts each parent before its children. */
static void descend(struct descent *descent)
{
    const struct graph *graph = descent->runner->pipeline->graph;
    const struct context *contexts = graph->profile->contexts;
    g_autofree struct place_in_binary *places = g_new(struct place_in_binary, graph->profile->context_count);
    for (uint32_t c = 0; c < graph->profile->context_count; c++)
        places[c] = (struct place_in_binary){NULL, NONE, NONE};
    struct router router = router_start(graph, NULL);
    for (uint32_t c = 1; c < graph->profile->context_count; c++) {
        if (contexts[c].parent == ROOT_CONTEXT)
            places[c] = call_function(descent, NONE, graph->home[contexts[c].name]);
        const struct route *route = router_route(&router, c, places[c].tree, places[c].scope);
        for (uint32_t i = 0; i < route->flow_count; i++) {
            const struct place_in_binary place = follow_flow(descent, places[c], &route->passages[i]);
            if (route->passages[i].child != NONE)
                places[route->passages[i].child] = place;
        }
    }
    router_clear(&router);
}

StackPartArray *stack_deepest(const struct runner *runner)
{
    uint32_t count = runner->testbed->program->function_count;
    g_autofree double *frames = g_new(double, count + 1);
    g_autoptr(LevelArray) levels = array_new(LevelArray);
    for (uint32_t f = 0; f < count; f++)
        frames[f] = -1;
    struct descent descent = {runner, frames, levels, NONE};
    descend(&descent);
    guint length = 0;
    for (uint32_t at = descent.deepest; at != NONE; at = level_at(&descent, at)->caller)
        length++;
    StackPartArray *chain = array_resize(array_new(StackPartArray), length);
    for (uint32_t at = descent.deepest; at != NONE; at = level_at(&descent, at)->caller)
        chain->at[--length] =
            (struct stack_part){level_at(&descent, at)->function, frames[level_at(&descent, at)->function]};
    return chain;
}
