/* Reads from JSON what inlining a function costs, for each way that it is called. */
#include "callgraph/program/facts_reader.h"

struct feed_list facts_read_feeds(struct reader *r, const json_t *object)
{
    const json_t *list = field_array(&r->file.in, object, "feeds");
    struct feed_list feeds = {g_new(struct feed, length(list)), length(list)};
    for (uint32_t i = 0; i < feeds.count; i++) {
        const json_t *array = json_array_get(list, i);
        if (length(array) != 3)
            fields_fail(&r->file.in, "each of \"feeds\" must be [feeder, call, variant]");
        feeds.all[i].feeder = read_index(r, json_array_get(array, 0), "feeder", NONE);
        feeds.all[i].call = read_index(r, json_array_get(array, 1), "call", NONE);
        feeds.all[i].variant = read_index(r, json_array_get(array, 2), "variant", NONE);
    }
    return feeds;
}

static void read_step(struct reader *r, uint32_t id, const json_t *array, struct step *step)
{
    if (length(array) < 3 || length(array) > 6)
        fields_fail(
            &r->file.in,
            "each of \"calls\" must be [call, variant, block], then perhaps flags, a callee and its module");
    step->call = read_index(r, json_array_get(array, 0), "call", r->file.program->functions[id].call_count);
    step->variant = read_index(r, json_array_get(array, 1), "variant", NONE);
    step->block = read_index(r, json_array_get(array, 2), "block", NONE);
    uint32_t flags = read_index(r, json_array_get(array, 3), "flags", (STEP_INVOKE | STEP_DEAD_END) + 1);
    step->invoke = flags & STEP_INVOKE;
    step->dead_end = flags & STEP_DEAD_END;
    const char *name = value_text(&r->file.in, json_array_get(array, 4), "callee");
    const json_t *module = json_array_get(array, 5);
    step->callee = module ? NONE : note_name(r, name);
    if (name && module)
        refer(r, (struct reference){.from = id, .step = step, .name = name}, module);
}

void facts_read_variants(struct reader *r, uint32_t id, const json_t *list)
{
    struct function *function = &r->file.program->functions[id];
    const struct variant estimate = variant_estimate(function);
    function->variant_count = MAX(length(list), 1);
    function->variants = g_new(struct variant, function->variant_count);
    function->variants[0] = estimate;
    for (uint32_t v = 0; v < length(list); v++) {
        json_t *object = json_array_get(list, v);
        struct variant *variant = &function->variants[v];
        facts_at(&r->file, id, "variant", v);
        *variant = estimate;
        facts_read_fields(r, OF_VARIANT, object, variant);
        variant->feeds = facts_read_feeds(r, object);
        const json_t *steps = field_array(&r->file.in, object, "calls");
        if (!steps)
            continue;
        variant->whole = false;
        variant->step_count = length(steps);
        variant->steps = g_new(struct step, variant->step_count);
        for (uint32_t i = 0; i < variant->step_count; i++)
            read_step(r, id, json_array_get(steps, i), &variant->steps[i]);
    }
}

void facts_add_call_price(struct reader *r, const struct call_price *price)
{
    struct fields *in = &r->file.in;
    struct step *step = &r->file.program->functions[price->function].body[price->call];
    struct function *callee = step->callee == NONE ? NULL : &r->file.program->functions[step->callee];
    /* facts_settle() refuses a variant that is not there. */
    if (!callee || step->variant >= callee->variant_count)
        return;
    facts_at(&r->file, price->function, "call", price->call);
    if (callee->owner != step->callee) {
        fields_fail(in, "a call to a copy takes a \"variant\", and no price of its own");
        return;
    }
    struct variant variant = callee->variants[step->variant];
    variant.whole = true;
    variant.feeds = (struct feed_list){0};
    variant.steps = callee->body;
    variant.step_count = callee->call_count;
    variant.cost = variant.simplified_cost = (int32_t)value_integer(
        in, json_object_get(price->object, "cost"), "cost", -COST_LIMIT, COST_LIMIT, variant.cost);
    variant.growth = (int32_t)value_integer(in, json_object_get(price->object, "growth"), "growth",
                                            -SIZE_LIMIT, SIZE_LIMIT, variant.growth);
    if (json_object_get(price->object, "verdict"))
        variant.verdict = variant.simplified_verdict =
            (enum verdict)field_word(in, price->object, "verdict", facts_verdicts);
    step->variant = callee->variant_count++;
    callee->variants = g_renew(struct variant, callee->variants, callee->variant_count);
    callee->variants[step->variant] = variant;
}
