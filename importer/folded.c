/*
 * Late costs are measured with each function's cheap calls inlined. The simulator adds up what it inlines
 * itself, so those calls are taken out again here. A function's own cost thereby keeps the credit for all
 * that simplifying across them removed.
 */
#include "importer/isolate.h"

static bool is_folded(const struct program *program, uint32_t caller, const struct step *step)
{
    const struct variant *variant = step_variant(program, step);
    if (!variant || variant->verdict == VERDICT_NEVER || step->callee == caller)
        return false;
    return variant->verdict == VERDICT_ALWAYS ||
           variant->late_cost < (step->dead_end ? 1 : FOLDING_THRESHOLD);
}

static uint32_t share_left(const struct function *function, const struct variant *variant)
{
    int64_t call = call_cost(function->parameters) + COST_INSTRUCTION;
    int64_t whole = MAX(function->variants[0].late_cost + call, 1), left = variant->late_cost + call;
    return (uint32_t)CLAMP(left * 100 / whole, 0, 100);
}

static int32_t own_cost(const struct program *program, const struct function *function,
                        const struct variant *variant)
{
    int64_t cost = variant->late_cost;
    for (uint32_t i = 0; i < variant->step_count; i++)
        if (function->calls[variant->steps[i].call].folded)
            cost -= step_variant(program, &variant->steps[i])->late_cost;
    return (int32_t)CLAMP(cost, -INT32_MAX, INT32_MAX);
}

void unit_separate_folded_calls(struct unit *unit)
{
    struct program *program = unit->program;
    g_autoptr(GArray) costs = ARRAY_OF(int32_t);
    for (uint32_t f = unit->first; f < program->function_count; f++) {
        struct function *function = &program->functions[f];
        for (uint32_t i = 0; i < function->call_count; i++)
            function->calls[i].folded = is_folded(program, f, &function->body[i]);
        for (uint32_t v = 0; v < function->variant_count; v++) {
            int32_t cost = own_cost(program, function, &function->variants[v]);
            function->variants[v].share = share_left(function, &function->variants[v]);
            g_array_append_val(costs, cost);
        }
    }
    /* Only now, since each of them was worked out from the others' measured costs. */
    for (uint32_t f = unit->first, next = 0; f < program->function_count; f++)
        for (uint32_t v = 0; v < program->functions[f].variant_count; v++)
            program->functions[f].variants[v].late_cost = ELEMENTS(costs, int32_t)[next++];
}
