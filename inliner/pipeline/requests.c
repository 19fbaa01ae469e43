/*
 * The callees that the sample loader asks ThinLTO to import (findExternalInlineCandidate, LLVM 19). They join
 * the uses of the body that needs them.
 */
#include "inliner/pipeline/parts.h"

void start_requests(struct pipeline_work *work, uint32_t module)
{
    const struct graph *graph = work->graph;
    struct span entries = graph->program->modules[module].functions;
    for (uint32_t f = entries.first; f < span_end(entries); f++) {
        if (function_defined(&graph->program->functions[f]))
            work->defined_in[graph->functions[f].body] = module;
        if (graph->program->functions[f].variants)
            work->planned_as[graph->functions[f].body] = planned_tree(work, f);
    }
}

static void add_request(struct pipeline_work *work, uint32_t function)
{
    if (function != NONE)
        array_push(work->uses, (struct use){function, USE_CRITICAL, .profiled = true});
}

static bool is_outside(const struct pipeline_work *work, uint32_t module, uint32_t function)
{
    return work->defined_in[work->graph->functions[function].body] != module;
}

/*
 * The loader asks for nothing that its module defines, even if the module then drops its copy. So a large
 * inline function that another module's body calls may never arrive.
 */
static void request(struct pipeline_work *work, uint32_t module, uint32_t function)
{
    if (function != NONE && is_outside(work, module, function))
        add_request(work, work->graph->functions[function].body);
}

static bool waits_for_link(const struct pipeline_work *work, uint32_t module, uint32_t instance)
{
    const struct plan *planned = work->request.plan;
    for (uint32_t site = planned->instances[instance].site; site != NONE;
         site = planned->instances[planned->sites[site].instance].site)
        if (planned->sites[site].is_promotion || is_outside(work, module, planned->sites[site].callee))
            return true;
    return false;
}

/*
 * The compile step cannot inline a marked context whose callee is in another module, nor any under it. The
 * loader then asks for the function of each, and for each target that it has samples of
 * (findInlinedFunctions, LLVM 19).
 */
static void request_instance(struct pipeline_work *work, uint32_t module, uint32_t index)
{
    const struct plan *planned = work->request.plan;
    const struct instance *instance = &planned->instances[index];
    request(work, module, instance->function);
    for (uint32_t call = 0; call < plan_facts(planned, instance->function)->call_count; call++)
        FOR_EACH_FLOW (f, planned, &planned->sites[instance->first_site + call])
            if (planned->graph->flows[f].name != NONE && planned->graph->flows[f].weight >= 1)
                request(work, module, plan_symbol(planned, instance->root, planned->graph->flows[f].name));
}

void add_requests(struct pipeline_work *work, uint32_t module, uint32_t function)
{
    const struct plan *planned = work->request.plan;
    uint32_t root = work->planned_as[function];
    if (work->request.loader) {
        const struct import_request *all = planned->import_requests->at;
        for (uint32_t i = work->first_request[root];
             i < planned->import_requests->len && all[i].function == root; i++)
            add_request(work, symbol_in_scope(work->graph, PLAN_BUILD, function, all[i].name));
        return;
    }
    plan_list_instances(planned, root, array_resize(work->pending, 0));
    while (work->pending->len) {
        uint32_t instance = array_pop(work->pending);
        if (waits_for_link(work, module, instance))
            request_instance(work, module, instance);
    }
}
