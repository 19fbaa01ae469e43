#include "sim/code.h"

#include "inliner/plan/levels.h"

/* For facts without machine code. */
#define BYTES_PER_INSTRUCTION 3.5F
/* A function of this size has no neighbours to speak of. */
#define UNCROWDED_BYTES 64.0F
/* One that is so many doublings larger shares all that it can. */
#define MOST_DOUBLINGS 10.0F
/* A smaller copy saves in proportion to its size. */
#define TINY_BYTES 32.0F
#define REGISTER_BYTES 8.0F

static bool is_warm(const struct plan *plan, const struct object_body *body, const struct site *site)
{
    if (site)
        return site->count > plan->rules.size_count;
    double hottest =
        MAX(plan->graph->functions[body->function].hottest_block, (double)body->state.entry_count);
    return hottest > (plan->rules.large_working_set ? (double)plan->rules.size_count : 0);
}

float code_saved_registers(const struct function *function)
{
    return MIN((float)function->frame_bytes / REGISTER_BYTES, SAVED_REGISTERS);
}

static struct code code_of(const struct plan *plan, uint32_t function, const struct variant *variant,
                           enum optimize_for level, bool warm, bool profiled)
{
    const struct function *facts = plan_facts(plan, function);
    float share = variant ? (float)variant->share / 100 : 1;
    float bytes = share * (facts->bytes ? (float)facts->bytes : (float)facts->size * BYTES_PER_INSTRUCTION);
    float small = facts->bytes && facts->small_bytes ? share * (float)facts->small_bytes : bytes;
    float ran = warm ? plan->graph->functions[function].ran : 0;
    struct code code = {.running = bytes * ran};
    if (variant) {
        code.copies = MIN(small / TINY_BYTES, 1);
        code.parts[level == OPTIMIZE_FOR_MINSIZE ? CODE_COPIED_MINSIZE : CODE_COPIED] = small;
        code.parts[CODE_ARGUMENTS] = code.copies * (float)facts->parameters;
        code.parts[CODE_REGISTERS] = code.copies * code_saved_registers(facts);
    } else {
        code.parts[CODE_OWN] = small;
    }
    if (level != OPTIMIZE_FOR_SPEED)
        return code;
    if (!profiled || !rules_flag(&plan->rules, P_PGSO)) {
        code.parts[CODE_PLAIN] = MAX(bytes - small, 0);
    } else if (warm) {
        code.parts[CODE_WARM] = MAX(bytes - small, 0) * ran;
        code.parts[CODE_WARM_IR] = share * (float)facts->simplified_size;
    }
    return code;
}

struct code code_of_function(const struct plan *plan, uint32_t function, const struct variant *variant,
                             uint32_t holder, enum code_heat heat)
{
    return code_of(plan, function, variant, plan_level(plan, holder), heat == CODE_IS_WARM,
                   heat != CODE_IS_UNKNOWN);
}

struct code code_of_instance(const struct pipeline *pipeline, const struct object_body *body, uint32_t index,
                             enum optimize_for level)
{
    const struct plan *plan = pipeline->plan;
    const struct instance *instance = &plan->instances[index];
    const struct site *site = instance->site == NONE ? NULL : &plan->sites[instance->site];
    /* The bytes of a trivial call are in its caller's already. */
    if (site && site->trivial)
        return (struct code){0};
    struct code code = code_of(plan, instance->function, site ? site->variant : NULL, level,
                               is_warm(plan, body, site), body->state.profiled);
    code.parts[CODE_PROMOTED] = site && site->is_promotion ? 1 : 0;
    return code;
}

void code_add(struct code *sum, const struct code *part)
{
    for (int p = 0; p < CODE_PARTS; p++)
        sum->parts[p] += part->parts[p];
    sum->running += part->running;
    sum->copies += part->copies;
}

float code_small_bytes(const struct code *code)
{
    return code->parts[CODE_OWN] + code->parts[CODE_COPIED] + code->parts[CODE_COPIED_MINSIZE];
}

void code_crowd(struct code *part, const struct code *whole)
{
    float doublings = log2f(MAX(code_small_bytes(whole) / UNCROWDED_BYTES, 1));
    part->parts[CODE_CROWDING] = part->copies * MIN(doublings, MOST_DOUBLINGS);
}

/* The parts that LLVM splits off a function stay, once, wherever the function itself goes. */
static float split_bytes(const struct plan *plan, uint32_t instance, GHashTable *seen)
{
    uint32_t body = plan->graph->functions[plan->instances[instance].function].body;
    uint32_t bytes = plan->graph->program->functions[body].split_bytes;
    return bytes && seen && g_hash_table_add(seen, GUINT_TO_POINTER(body + 1)) ? (float)bytes : 0;
}

struct code code_of_body(const struct pipeline *pipeline, const struct object_body *body,
                         const Uint32Array *instances, enum optimize_for level, GHashTable *split)
{
    struct code code = {0};
    for (guint i = 0; i < instances->len; i++) {
        struct code part = code_of_instance(pipeline, body, instances->at[i], level);
        part.parts[CODE_OWN] += split_bytes(pipeline->plan, instances->at[i], split);
        code_add(&code, &part);
    }
    code_crowd(&code, &code);
    return code;
}
