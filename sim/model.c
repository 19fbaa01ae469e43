#include "sim/model.h"

/* bench/estimates prints these. */
const struct model default_model = {
    .size = {0.958, 0.953, 1.57, 0.635, -15.9, 30.3},
    .overhead = {24, 48.9},
    .without_profile = 0.0196,
    .size_error = 0.18,
    .speed_error = 0.074,
    .size_gain = 1,
    .speed_gain = 1,
    .size_scale = 1,
};

/* The slow-down for each doubling of the working set past the cache. An assumption: nothing measured backs
 * it. */
#define SLOWDOWN_PER_DOUBLING 0.01

struct terms terms_of(const struct cleanup *cleanup, const struct graph *graph, bool profiled)
{
    struct terms terms = {.work = graph->work, .profiled = profiled};
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        const struct late_function *function = &cleanup->functions[f];
        if (!function->linked || !function_defined(&graph->program->functions[f]))
            continue;
        for (int i = 0; i < SIZE_FUNCTIONS; i++)
            terms.size[i] += function->code.parts[i];
        terms.size[SIZE_FUNCTIONS]++;
        terms.running_bytes += function->code.parts[CODE_RUNS];
    }
    for (int i = 0; i < OVERHEAD_PARTS; i++)
        terms.overhead[i] = cleanup->overhead[i];
    /* Facts without blocks say nothing of the work, and then each sample stands for an instruction. */
    if (terms.work <= 0)
        terms.work = (double)graph->samples;
    return terms;
}

double model_function_bytes(const struct model *model, const struct late_function *function)
{
    double bytes = model->size[SIZE_FUNCTIONS];
    for (int i = 0; i < SIZE_FUNCTIONS; i++)
        bytes += model->size[i] * function->code.parts[i];
    return function->linked && function->code.parts[CODE_OWN] > 0 ? bytes : 0;
}

double model_bytes(const struct model *model, const struct terms *terms)
{
    double bytes = 0;
    for (int i = 0; i < SIZE_TERMS; i++)
        bytes += model->size[i] * terms->size[i];
    return MAX(bytes, 0);
}

double model_calibrated_bytes(const struct model *model, const struct terms *terms, const struct terms *usual)
{
    double pivot = MAX(model_bytes(model, usual), 1);
    return model->size_scale * pivot * pow(model_bytes(model, terms) / pivot, model->size_gain);
}

double model_instructions(const struct model *model, const struct terms *terms)
{
    double instructions = terms->work * (terms->profiled ? 1 : 1 + model->without_profile);
    for (int i = 0; i < OVERHEAD_PARTS; i++)
        instructions += model->overhead[i] * terms->overhead[i];
    return instructions;
}

double model_cache_factor(const struct terms *terms, double cache_bytes)
{
    return cache_bytes > 0 && terms->running_bytes > cache_bytes
               ? 1 + (SLOWDOWN_PER_DOUBLING * log2(terms->running_bytes / cache_bytes))
               : 1;
}
