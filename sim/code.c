#include "sim/code.h"

#include "inliner/plan/levels.h"

/* For facts without machine code. */
#define BYTES_PER_INSTRUCTION 3.5F
/* A function of this size has no neighbours to speak of. */
#define UNCROWDED_BYTES 64.0F

static bool is_warm(const struct plan *plan, const struct object_body *body, const struct site *site)
{
    if (site)
        return site->count > plan->rules.size_count;
    double hottest =
        MAX(plan->graph->functions[body->function].hottest_block, (double)body->state.entry_count);
    return hottest > (plan->rules.large_working_set ? (double)plan->rules.size_count : 0);
}

/* `holder` is the function whose code it is part of. */
static struct code code_of(const struct plan *plan, uint32_t id, const struct variant *variant,
                           uint32_t holder, bool warm, bool profiled)
{
    const struct function *function = plan_facts(plan, id);
    struct code code = {0};
    float share = variant ? (float)variant->share / 100 : 1;
    float bytes =
        share * (function->bytes ? (float)function->bytes : (float)function->size * BYTES_PER_INSTRUCTION);
    float small = function->bytes && function->small_bytes ? share * (float)function->small_bytes : bytes;
    float ran = warm ? plan->graph->functions[id].ran : 0;
    code.parts[variant ? CODE_COPIED : CODE_OWN] = small;
    code.parts[CODE_COPIES] = variant ? 1 : 0;
    code.parts[CODE_ARGUMENTS] = variant ? (float)function->parameters : 0;
    code.running = bytes * ran;
    if (plan_level(plan, holder) != OPTIMIZE_FOR_SPEED)
        return code;
    if (!profiled || !rules_flag(&plan->rules, P_PGSO)) {
        code.parts[CODE_PLAIN] = bytes - small;
    } else if (warm) {
        code.parts[CODE_WARM] = (bytes - small) * ran;
        code.parts[CODE_WARM_IR] = share * (float)function->simplified_size;
    }
    return code;
}

struct code code_of_function(const struct plan *plan, uint32_t function, const struct variant *variant,
                             enum code_heat heat)
{
    return code_of(plan, function, variant, function, heat == CODE_IS_WARM, heat != CODE_IS_UNKNOWN);
}

struct code code_of_instance(const struct pipeline *pipeline, const struct object_body *body, uint32_t index)
{
    const struct plan *plan = pipeline->plan;
    const struct instance *instance = &plan->instances[index];
    const struct site *site = instance->site == NONE ? NULL : &plan->sites[instance->site];
    /* The bytes of a trivial call are in its caller's already. */
    if (site && site->trivial)
        return (struct code){0};
    return code_of(plan, instance->function, site ? site->variant : NULL, body->function,
                   is_warm(plan, body, site), body->state.profiled);
}

void code_crowd(struct code *part, const struct code *whole)
{
    float bytes = whole->parts[CODE_OWN] + whole->parts[CODE_COPIED];
    part->parts[CODE_CROWDING] = part->parts[CODE_COPIES] * log2f(MAX(bytes / UNCROWDED_BYTES, 1));
}
