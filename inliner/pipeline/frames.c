#include "inliner/pipeline/frames.h"

double pipeline_own_frame(const struct pipeline *pipeline, uint32_t function)
{
    const struct plan *built = pipeline->plan;
    return stack_own_bytes(plan_facts(built, built->instances[pipeline_tree(pipeline, function)].function));
}

struct stack_chain pipeline_frame_chain(const struct pipeline *pipeline, uint32_t function,
                                        double spill_share)
{
    return stack_heaviest_chain(pipeline->plan, pipeline_tree(pipeline, function), spill_share);
}

uint32_t pipeline_worst_frame(const struct pipeline *pipeline, double limit)
{
    uint32_t worst = NONE;
    double most = 0;
    for (uint32_t f = 0; f < pipeline->plan->graph->program->function_count && isfinite(limit); f++) {
        if (!pipeline->functions[f].linked)
            continue;
        double own = pipeline_own_frame(pipeline, f);
        double copies = pipeline_frame_chain(pipeline, f, own > limit ? 0 : SPILL_SHARE).bytes;
        double excess = round(own + copies) - MAX(own, limit);
        worst = excess > most ? f : worst;
        most = MAX(most, excess);
    }
    return worst;
}
