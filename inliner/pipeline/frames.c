#include "inliner/pipeline/frames.h"

double pipeline_own_frame(const struct pipeline *pipeline, uint32_t function)
{
    return stack_own_bytes(graph_facts(pipeline->graph, pipeline_linked_body(pipeline, function)->function));
}

double pipeline_inlined_frame(const struct pipeline *pipeline, uint32_t function, double spill_share,
                              TreeCallArray *chain)
{
    return stack_heaviest_chain(pipeline->graph, pipeline_linked_body(pipeline, function)->ir.tree,
                                spill_share, chain);
}

uint32_t pipeline_worst_frame(const struct pipeline *pipeline, double limit)
{
    uint32_t worst = NONE;
    double most = 0;
    for (uint32_t f = 0; f < pipeline->graph->program->function_count && isfinite(limit); f++) {
        if (!pipeline->functions[f].linked)
            continue;
        double own = pipeline_own_frame(pipeline, f);
        double copies = pipeline_inlined_frame(pipeline, f, stack_spill_share(own, limit), NULL);
        double excess = round(own + copies) - MAX(own, limit);
        worst = excess > most ? f : worst;
        most = MAX(most, excess);
    }
    return worst;
}
