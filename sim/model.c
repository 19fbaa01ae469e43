#include "sim/model.h"

#include <string.h>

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
                               MAX(a.instructions_change, b.instructions_change),
                               MAX(a.time_change, b.time_change)};
}

struct model model_with(const struct weights *weights)
{
    return (struct model){*weights, .library_share = NAN, .size_gain = 1, .cost_gains = {1, 1},
                          .size_scale = 1};
}

/*
 * No AArch64 build was timed or measured with LTO, so AArch64 takes the wider of its own bars and x86-64's.
 */
struct model model_for(const struct program *program)
{
    struct model model = model_with(&x86_weights);
    if (!program_is_for(program, "aarch64"))
        return model;
    memcpy(model.weights.size, aarch64_weights.size, sizeof model.weights.size);
    for (enum lto lto = LTO_NONE; lto <= LTO_FULL; lto++)
        model.weights.errors[lto] =
            error_bars_wider(x86_weights.errors[lto], aarch64_weights.errors[LTO_NONE]);
    return model;
}

/* Every function has a return. */
#define LEAST_BODY_BYTES 1
/* At least this share of the work is not calls, however short a program's functions are. */
#define LEAST_FIXED_SHARE 0.25
/* This keeps the ratio to the program's own work finite. */
#define MOST_LIBRARY_SHARE 0.999

double model_part_bytes(const struct model *model, enum code_part part)
{
    return part < CODE_FIRST_SAVING ? model->weights.size[part] : -model->weights.size[part];
}

double model_function_bytes(const struct model *model, const struct code *code)
{
    double bytes = 0;
    for (enum code_part part = 0; part < CODE_PARTS; part++)
        bytes += model_part_bytes(model, part) * code->parts[part];
    return bytes;
}

double model_body_bytes(const struct model *model, const struct code *code)
{
    return MAX(model_function_bytes(model, code), LEAST_BODY_BYTES);
}

double model_overdrawn_bytes(const struct model *model, const struct pipeline *pipeline,
                             const struct code *code)
{
    double bytes = 0;
    for (uint32_t f = 0; f < pipeline->graph->program->function_count; f++)
        if (pipeline->functions[f].linked)
            bytes += model_body_bytes(model, &code[f]) - model_function_bytes(model, &code[f]);
    return bytes;
}

double model_bytes(const struct model *model, const struct terms *terms)
{
    double bytes = terms->overdrawn_bytes;
    for (enum code_part part = 0; part < CODE_PARTS; part++)
        bytes += model_part_bytes(model, part) * terms->size[part];
    return MAX(bytes, 0);
}

double model_calibrated_bytes(const struct model *model, const struct terms *terms, const struct terms *usual)
{
    double pivot = MAX(model_bytes(model, usual), 1);
    return model->foreign_bytes +
           (model->size_scale * pivot * pow(model_bytes(model, terms) / pivot, model->size_gain));
}

/*
 * The work was measured with every call being made. Subtract the cost of those calls here, because the
 * overhead counts the ones that remain.
 */
double model_fixed_cost(const struct model *model, enum cost cost, const struct terms *terms)
{
    const struct cost_weights *weights = &model->weights.costs[cost];
    double of_calls = (weights->overhead[OVERHEAD_CALLS] * terms->work.calls) +
                      (weights->overhead[OVERHEAD_LOCALS] * terms->work.calls_with_locals);
    return MAX(terms->work.instructions - of_calls, LEAST_FIXED_SHARE * terms->work.instructions) +
           (weights->library * model->library_instructions);
}

double model_cost(const struct model *model, enum cost cost, const struct terms *terms)
{
    double sum = model_fixed_cost(model, cost, terms);
    for (int part = 0; part < OVERHEAD_PARTS; part++)
        sum += model->weights.costs[cost].overhead[part] * terms->overhead[part];
    return sum;
}

double model_overhead_cost(const struct model *model, enum cost cost, const struct overhead *overhead)
{
    double sum = 0;
    for (int part = 0; part < OVERHEAD_PARTS; part++)
        sum += model->weights.costs[cost].overhead[part] * overhead->parts[part];
    return sum;
}

void model_weigh_library(struct model *model, double share, const struct terms *baseline)
{
    model->library_share = share;
    model->library_instructions = 0;
    double own = model_cost(model, COST_INSTRUCTIONS, baseline), bounded = MIN(share, MOST_LIBRARY_SHARE);
    model->library_instructions = isnan(share) ? model->weights.library_call * baseline->work.library_calls
                                               : own * bounded / (1 - bounded);
}

/*
 * If any two of n errors have the correlation r, the variance of their mean is that of one error times r + (1
 * - r) / n. Here n is capped at the size of the measured suites, which cannot show that the error keeps
 * shrinking beyond that.
 */
double error_bar_of_mean(double bar, double programs, double correlation)
{
    const double most_measured = 9;
    return bar * sqrt(correlation + ((1 - correlation) / MIN(programs, most_measured)));
}
