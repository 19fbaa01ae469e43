#include "sim/terms.h"

#include "inliner/plan/levels.h"

struct terms terms_of(const struct pipeline *pipeline, bool profiled, struct code *code,
                      struct overhead *overhead)
{
    const struct graph *graph = pipeline->plan->graph;
    struct terms terms = {.work = graph->work};
    g_autoptr(Uint32Array) instances = array_new(Uint32Array);
    g_autoptr(GHashTable) split = g_hash_table_new(NULL, NULL);
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        code[f] = (struct code){0};
        overhead[f] = (struct overhead){0};
        if (!pipeline->functions[f].linked)
            continue;
        const struct object_body *body = pipeline_body(pipeline, pipeline->functions[f].body);
        plan_list_instances(pipeline->plan, body->state.instance, array_resize(instances, 0));
        enum optimize_for level = plan_level(pipeline->plan, body->function);
        code[f] = code_of_body(pipeline, body, instances, level, split);
        overhead[f] = overhead_of(pipeline, f, instances, &code[f], level, profiled);
        for (int p = 0; p < CODE_PARTS; p++)
            terms.size[p] += code[f].parts[p];
        for (int p = 0; p < OVERHEAD_PARTS; p++)
            terms.overhead[p] += overhead[f].parts[p];
        terms.running_bytes += code[f].running;
    }
    return terms;
}
