/*
 * Simplified costs are measured with each function's cheap calls inlined. The simulator adds up what it
 * inlines itself, so those calls are taken out again here. A function's own cost thereby keeps the credit for
 * all that simplifying across them removed.
 */
#include "importer/isolate.h"
#include "importer/source/ir.h"

/* NULL unless the callee has a body in the caller's module. */
static const struct variant *local_variant(const struct program *program, const struct step *step)
{
    const struct function *callee = step->variant == NONE ? NULL : &program->functions[step->callee];
    return callee && callee->linkage != LINKAGE_DECLARED
               ? &program->functions[callee->owner].variants[step->variant]
               : NULL;
}

static bool is_trivial(const struct program *program, uint32_t caller, const struct step *step)
{
    const struct variant *variant = local_variant(program, step);
    if (!variant || variant->simplified_verdict == VERDICT_NEVER || step->callee == caller ||
        program->functions[program->functions[step->callee].owner].stack_bytes >= TRIVIAL_STACK_BYTES)
        return false;
    return variant->verdict == VERDICT_ALWAYS ||
           variant->simplified_cost < (step->dead_end ? 0 : TRIVIAL_THRESHOLD);
}

/*
 * Marks each call as trivial or dropped. If its tag is gone from the simplified body, it was either inlined
 * or deleted. One that is not trivial counts as deleted unless calls from its callee have appeared there.
 */
static void classify_calls(struct unit *unit, uint32_t id)
{
    struct function *function = &unit->program->functions[id];
    g_autofree bool *left = g_new0(bool, function->call_count + 1);
    g_autoptr(GHashTable) inlined = g_hash_table_new(NULL, NULL);
    FOR_EACH_BLOCK (block, unit_body(unit, id)) {
        FOR_EACH_INSTRUCTION (call, block) {
            struct tag tag = ir_is_call(call) ? isolate_tag(call) : (struct tag){.function = NONE};
            if (tag.function == id)
                left[tag.call] = true;
            else if (tag.function != NONE)
                g_hash_table_add(inlined, GUINT_TO_POINTER(tag.function));
        }
    }
    for (uint32_t i = 0; i < function->call_count; i++) {
        const struct step *step = &function->body[i];
        struct call *call = &function->calls[i];
        call->trivial = !left[i] && is_trivial(unit->program, id, step);
        call->dropped =
            !left[i] && !call->trivial && step->variant != NONE &&
            !g_hash_table_contains(inlined, GUINT_TO_POINTER(unit->program->functions[step->callee].owner));
    }
}

static uint32_t share_left(const struct function *function, const struct variant *variant)
{
    int64_t call = call_cost(function->parameters) + COST_INSTRUCTION;
    int64_t whole = MAX(function->variants[0].simplified_cost + call, 1),
            left = variant->simplified_cost + call;
    return (uint32_t)CLAMP(left * 100 / whole, 0, 100);
}

static int32_t own_cost(const struct program *program, const struct function *function,
                        const struct variant *variant)
{
    int64_t cost = variant->simplified_cost;
    for (uint32_t i = 0; i < variant->step_count; i++)
        if (function->calls[variant->steps[i].call].trivial)
            cost -= local_variant(program, &variant->steps[i])->simplified_cost;
    return (int32_t)CLAMP(cost, -INT32_MAX, INT32_MAX);
}

void unit_separate_trivial_calls(struct unit *unit)
{
    struct program *program = unit->program;
    g_autoptr(Int32Array) costs = array_new(Int32Array);
    FOR_EACH_BODY (f, unit) {
        struct function *function = &program->functions[f];
        classify_calls(unit, f);
        for (uint32_t v = 0; v < function->variant_count; v++) {
            int32_t cost = own_cost(program, function, &function->variants[v]);
            function->variants[v].share = share_left(function, &function->variants[v]);
            array_push(costs, cost);
        }
    }
    /* The costs are stored only now, since each was worked out from the others' measured costs. */
    uint32_t next = 0;
    FOR_EACH_BODY (f, unit)
        for (uint32_t v = 0; v < program->functions[f].variant_count; v++)
            program->functions[f].variants[v].simplified_cost = costs->at[next++];
}
