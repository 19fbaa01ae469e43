#include "sim/code.h"

#include "callgraph/containers/hash.h"
#include "inliner/plan/levels.h"

/* The size of an IR instruction, used if the facts have no machine code. */
#define BYTES_PER_INSTRUCTION 3.5F
/* Copies in a function this small share no code with each other. */
#define UNCROWDED_BYTES 64.0F
/* Sharing stops growing once a function is this many doublings larger than UNCROWDED_BYTES. */
#define MOST_DOUBLINGS 10.0F
/* A copy smaller than this saves only in proportion to its size. */
#define TINY_BYTES 32.0F
#define REGISTER_BYTES 8.0F

static bool is_warm(const struct pipeline *pipeline, const struct object_body *body,
                    const struct call_copy *call)
{
    const struct rules *rules = pipeline->rules;
    if (call)
        return call->count > rules->size_count;
    double hottest = MAX(pipeline->graph->functions[body->function].hottest_block, (double)body->entry_count);
    return hottest > (rules->large_working_set ? (double)rules->size_count : 0);
}

float code_saved_registers(const struct function *function)
{
    return MIN((float)function->frame_bytes / REGISTER_BYTES, SAVED_REGISTERS);
}

/* `guided` tells whether the profile decides which code is compiled for size. */
static struct code code_of(const struct graph *graph, uint32_t function, const struct variant *variant,
                           enum optimize_for level, bool warm, bool guided)
{
    const struct function *facts = graph_facts(graph, function);
    float share = variant ? (float)variant->share / 100 : 1;
    float bytes = share * (facts->bytes ? (float)facts->bytes : (float)facts->size * BYTES_PER_INSTRUCTION);
    float small = facts->bytes && facts->small_bytes ? share * (float)facts->small_bytes : bytes;
    float ran = warm ? graph->functions[function].ran : 0;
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
    if (!guided) {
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
    return code_of(plan->graph, function, variant, plan_level(plan, holder), heat == CODE_IS_WARM,
                   heat != CODE_IS_UNKNOWN && rules_flag(&plan->rules, P_PGSO));
}

static bool is_guided(const struct pipeline *pipeline, const struct object_body *body)
{
    return body->profiled && rules_flag(pipeline->rules, P_PGSO);
}

struct code code_of_instance(const struct pipeline *pipeline, const struct object_body *body,
                             const struct call_copy *call, enum optimize_for level)
{
    /* A trivial call's bytes are already in its caller's measured size. */
    if (call && call->trivial)
        return (struct code){0};
    struct code code =
        code_of(pipeline->graph, call ? call->callee : body->function, call ? call->variant : NULL, level,
                is_warm(pipeline, body, call), is_guided(pipeline, body));
    code.parts[CODE_PROMOTED] = call && call->is_promotion ? 1 : 0;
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

/*
 * Returns the bytes of the parts that LLVM splits off a function. They stay in the binary wherever the
 * function is inlined, so they are counted only the first time.
 */
static float split_bytes(const struct graph *graph, uint32_t function, GHashTable *seen)
{
    uint32_t body = graph->functions[function].body, bytes = graph_facts(graph, body)->split_bytes;
    return bytes && g_hash_table_add(seen, GUINT_TO_POINTER(body + 1)) ? (float)bytes : 0;
}

struct code code_of_body(const struct pipeline *pipeline, const struct object_body *body,
                         enum optimize_for level, GHashTable *split)
{
    g_auto(TreeInstanceArray) instances = {0};
    tree_list_instances(body->ir.tree, body->ir.tree->splits, &instances);
    struct code code = {0};
    for (const struct tree_instance *instance = instances.at; instance < instances.at + instances.len;
         instance++) {
        struct code part =
            code_of_instance(pipeline, body, instance->call ? &instance->call->copy : NULL, level);
        if (split && instance->tree->splits)
            part.parts[CODE_OWN] += split_bytes(pipeline->graph, instance->tree->function, split);
        code_add(&code, &part);
    }
    code_crowd(&code, &code);
    return code;
}

struct latest_code {
    uint64_t key;
    struct code code;
};

struct code code_of_linked_body(const struct pipeline *pipeline, const struct object_body *body,
                                GHashTable *split)
{
    enum optimize_for level = pipeline_level(pipeline, body->function);
    uint32_t flags =
        (uint32_t)level << 2 | (uint32_t)is_warm(pipeline, body, NULL) << 1 | is_guided(pipeline, body);
    uint64_t key = HASH_OF((uintptr_t)body->ir.tree, pipeline->rules->size_count, flags);
    struct latest_code *latest =
        (struct latest_code *)store_table(pipeline->store, TABLE_CODE,
                                          pipeline->graph->program->function_count, sizeof *latest) +
        body->function;
    if (latest->key == key)
        return latest->code;
    if (body->ir.tree->splits) /* Not cached: earlier functions may have counted its split parts. */
        return code_of_body(pipeline, body, level, split);
    const struct cache_key cache_key = {body->ir.tree, pipeline->rules->size_count, .flags = flags,
                                        CACHED_CODE};
    struct code *code = store_find(pipeline->store, &cache_key);
    if (!code) {
        code = store_add(pipeline->store, &cache_key, sizeof *code);
        *code = code_of_body(pipeline, body, level, NULL);
    }
    *latest = (struct latest_code){key, *code};
    return *code;
}
