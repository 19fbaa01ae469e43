#include "sim/terms.h"

struct terms terms_of(const struct pipeline *pipeline, bool profiled, struct code *code,
                      struct overhead *overhead)
{
    const struct graph *graph = pipeline->graph;
    struct terms terms = {.work = graph->work};
    g_autoptr(GHashTable) split = g_hash_table_new(NULL, NULL);
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        code[f] = (struct code){0};
        overhead[f] = (struct overhead){0};
        if (!pipeline->functions[f].linked)
            continue;
        const struct object_body *body = pipeline_linked_body(pipeline, f);
        code[f] = code_of_linked_body(pipeline, body, split);
        overhead[f] = overhead_of(pipeline, f, &code[f], pipeline_level(pipeline, body->function), profiled);
        for (int p = 0; p < CODE_PARTS; p++)
            terms.size[p] += code[f].parts[p];
        for (int p = 0; p < OVERHEAD_PARTS; p++)
            terms.overhead[p] += overhead[f].parts[p];
        terms.running_bytes += code[f].running;
    }
    return terms;
}
