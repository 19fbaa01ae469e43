#include "sim/model.h"

/* bench/estimates prints these. */
const struct model default_model = {
    .size = {0.999, 1.09, 1.21, 0.381, 1.03, -0.811, -6.81, -2.79},
    .overhead = {8.19, 11.5, 1.55, 3.49},
    .errors = {{0.1, 0.069, 0.067, 0.04}, {0.22, 0.044, 0.06, 0.026}, {0.21, 0.042, 0.077, 0.041}},
    .size_gain = 1,
    .speed_gain = 1,
    .size_scale = 1,
};

static const struct model aarch64_model = {
    .size = {1, 0.8, -0.312, 0.368, 0.81, -33.9, 0.985, 2.48},
    .overhead = {8.19, 11.5, 1.55, 3.49},
    .errors = {{0.22, 0.2, 0.12, 0.065}},
    .size_gain = 1,
    .speed_gain = 1,
    .size_scale = 1,
};

bool program_is_for(const struct program *program, const char *processor)
{
    for (uint32_t m = 0; m < program->module_count; m++)
        if (program->modules[m].target)
            return g_str_has_prefix(program->modules[m].target, processor);
    return false;
}

bool program_is_guessed(const struct program *program)
{
    return program->source == FACTS_GUESSED || program->source == FACTS_FROM_ELF;
}

struct error_bars error_bars_wider(struct error_bars a, struct error_bars b)
{
    return (struct error_bars){MAX(a.size, b.size), MAX(a.speed, b.speed), MAX(a.size_change, b.size_change),
                               MAX(a.instructions_change, b.instructions_change)};
}

/* No build for AArch64 was measured with LTO, so those take the wider of its own bars and x86-64's for LTO.
 */
struct model model_for(const struct program *program)
{
    if (!program_is_for(program, "aarch64"))
        return default_model;
    struct model model = aarch64_model;
    for (enum lto lto = LTO_THIN; lto <= LTO_FULL; lto++)
        model.errors[lto] = error_bars_wider(default_model.errors[lto], model.errors[LTO_NONE]);
    return model;
}

/* The slow-down for each doubling of the working set past the cache. An assumption, which bench/cache does
 * not bear out. */
#define SLOWDOWN_PER_DOUBLING 0.01
/* A function of this size needs no frame. */
#define LEAF_INSTRUCTIONS 8
/* Every function has a return. */
#define LEAST_BODY_BYTES 1

static double frame_doublings(double size)
{
    return log2(1 + (MAX(size, 0) / LEAF_INSTRUCTIONS));
}

/* The parts that LLVM splits off a function stay, once, wherever the function itself goes. */
static float split_bytes(const struct plan *plan, uint32_t instance, GHashTable *seen)
{
    uint32_t body = plan->graph->functions[plan->instances[instance].function].body;
    uint32_t bytes = plan->graph->program->functions[body].split_bytes;
    return bytes && g_hash_table_add(seen, GUINT_TO_POINTER(body + 1)) ? (float)bytes : 0;
}

static struct code code_of_body(const struct pipeline *pipeline, const struct object_body *body,
                                GArray *instances, GHashTable *split)
{
    struct code code = {0};
    plan_list_instances(pipeline->plan, body->state.instance, g_array_set_size(instances, 0));
    for (guint i = 0; i < instances->len; i++) {
        struct code part = code_of_instance(pipeline, body, ELEMENTS(instances, uint32_t)[i]);
        for (int p = 0; p < CODE_PARTS; p++)
            code.parts[p] += part.parts[p];
        code.parts[CODE_OWN] += split_bytes(pipeline->plan, ELEMENTS(instances, uint32_t)[i], split);
        code.running += part.running;
    }
    code_crowd(&code, &code);
    return code;
}

struct terms terms_of(const struct model *model, const struct pipeline *pipeline, bool profiled,
                      struct code *code)
{
    const struct graph *graph = pipeline->plan->graph;
    struct terms terms = {.work = graph->work};
    g_autoptr(GArray) instances = ARRAY_OF(uint32_t);
    g_autoptr(GHashTable) split = g_hash_table_new(NULL, NULL);
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        const struct final_function *function = &pipeline->functions[f];
        code[f] = (struct code){0};
        if (function->linked) {
            code[f] = code_of_body(pipeline, pipeline_body(pipeline, function->body), instances, split);
            for (int p = 0; p < CODE_PARTS; p++)
                terms.size[p] += code[f].parts[p];
            terms.running_bytes += code[f].running;
            terms.overdrawn_bytes +=
                model_body_bytes(model, &code[f]) - model_function_bytes(model, &code[f]);
            double size = (double)pipeline_body(pipeline, function->body)->state.size;
            terms.overhead[OVERHEAD_CALLEE] += function->called * frame_doublings(size);
            terms.overhead[OVERHEAD_PLAIN_CALLS] += profiled ? 0 : function->called;
        }
    }
    terms.overhead[OVERHEAD_CALLS] = pipeline->calls;
    terms.overhead[OVERHEAD_INDIRECT] = pipeline->functions[graph->program->function_count].called;
    /* Facts without blocks say nothing of the work, and then each sample stands for an instruction. */
    if (terms.work <= 0)
        terms.work = (double)graph->samples;
    return terms;
}

double model_function_bytes(const struct model *model, const struct code *code)
{
    double bytes = 0;
    for (int i = 0; i < CODE_PARTS; i++)
        bytes += model->size[i] * code->parts[i];
    return bytes;
}

double model_body_bytes(const struct model *model, const struct code *code)
{
    return MAX(model_function_bytes(model, code), LEAST_BODY_BYTES);
}

double model_bytes(const struct model *model, const struct terms *terms)
{
    double bytes = terms->overdrawn_bytes;
    for (int i = 0; i < CODE_PARTS; i++)
        bytes += model->size[i] * terms->size[i];
    return MAX(bytes, 0);
}

double model_calibrated_bytes(const struct model *model, const struct terms *terms, const struct terms *usual)
{
    double pivot = MAX(model_bytes(model, usual), 1);
    return model->foreign_bytes +
           (model->size_scale * pivot * pow(model_bytes(model, terms) / pivot, model->size_gain));
}

double model_instructions(const struct model *model, const struct terms *terms)
{
    double instructions = terms->work;
    for (int i = 0; i < OVERHEAD_PARTS; i++)
        instructions += model->overhead[i] * terms->overhead[i];
    return instructions;
}

double model_call_instructions(const struct model *model, double callee_size)
{
    return model->overhead[OVERHEAD_CALLS] +
           (model->overhead[OVERHEAD_CALLEE] * frame_doublings(callee_size));
}

double model_cache_factor(const struct terms *terms, double cache_bytes)
{
    return cache_bytes > 0 && terms->running_bytes > cache_bytes
               ? 1 + (SLOWDOWN_PER_DOUBLING * log2(terms->running_bytes / cache_bytes))
               : 1;
}
