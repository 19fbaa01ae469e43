/* Where the clean-up ends: the functions that the linker keeps, and the calls that they make. */
#include "inliner/cleanup_parts.h"

#include <string.h>

static void keep(struct cleanup_work *work, uint32_t function)
{
    uint32_t id = function == NONE ? NONE : work->plan->graph->functions[function].definition;
    if (id == NONE || work->cleanup->functions[id].linked)
        return;
    work->cleanup->functions[id].linked = true;
    g_array_append_val(work->pending, id);
}

static void count_call(struct cleanup_work *work, const struct late_call *call, double weight)
{
    const struct graph *graph = work->plan->graph;
    double *overhead = work->cleanup->overhead;
    uint32_t callee = call->callee == NONE ? graph->program->function_count : call->callee;
    uint32_t body = call->callee == NONE ? callee : graph->functions[callee].definition;
    overhead[OVERHEAD_CALLS] += weight;
    if (body == NONE)
        overhead[OVERHEAD_LIBRARY] += weight;
    work->cleanup->functions[body == NONE ? callee : body].called += weight;
}

static void keep_callees(struct cleanup_work *work, uint32_t id)
{
    const struct function_work *function = &work->functions[id];
    struct late_function *result = &work->cleanup->functions[id];
    if (function->progress != FINISHED)
        return;
    const struct piece *piece = instance_piece(work, id);
    /* The rest of its calls are made by its inlined copies. */
    double left = function->entries > 0 ? MAX(function->entries_left, 0) / function->entries : 1;
    result->code = piece->code;
    if (left == 0)
        result->code.parts[CODE_WARM] = result->code.parts[CODE_RUNS] = 0;
    for (uint32_t i = piece->calls.first; i < span_end(piece->calls); i++) {
        const struct late_call *call = &ELEMENTS(work->calls, struct late_call)[i];
        keep(work, call->callee);
        result->calls += call->weight * left;
        if (call->weight > 0)
            count_call(work, call, call->weight * left);
    }
}

/* Addresses that an inlined body takes go with it. They are few, so a function once in use keeps them all. */
static void keep_addresses(struct cleanup_work *work)
{
    const struct graph *graph = work->plan->graph;
    for (uint32_t f = 0; f < graph->program->function_count; f++)
        if (graph->functions[f].pinned)
            keep(work, f);
}

void link_program(struct cleanup_work *work)
{
    struct cleanup *cleanup = work->cleanup;
    memset(cleanup->overhead, 0, sizeof cleanup->overhead);
    keep_addresses(work);
    while (work->pending->len)
        keep_callees(work, ARRAY_POP(work->pending, uint32_t));
    cleanup->overhead[OVERHEAD_CALLS] += work->plan->calls_outside;
    cleanup->calls = cleanup->overhead[OVERHEAD_CALLS];
}
