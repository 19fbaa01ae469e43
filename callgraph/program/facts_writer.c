/* Writes program facts as JSON, leaving out every field that has its default. */
#include "callgraph/profile/profile.h"
#include "callgraph/program/facts_fields.h"

#include "callgraph/support/json_text.h"
#include <inttypes.h>

static void put_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_text(text));
}

static void append(json_t *object, const char *key, json_t *element)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), element);
}

static json_t *words_value(const char *const *words, int64_t bits)
{
    json_t *list = json_array();
    for (unsigned bit = 0; words[bit]; bit++)
        if (bits >> bit & 1)
            json_array_append_new(list, json_string(words[bit]));
    return list;
}

/* NULL, which is never written, for no text. */
static json_t *field_value(const struct fact *fact, union fact_value value)
{
    float real = 0;
    switch (fact->type) {
    case FACT_FLAG:
        return json_boolean(value.number);
    case FACT_KNOWN:
        return json_boolean(value.number == KNOWN_YES);
    case FACT_WORD:
        return json_string(fact->words[value.number]);
    case FACT_WORDS:
        return words_value(fact->words, value.number);
    case FACT_TEXT:
        return value.text ? json_text(value.text) : NULL;
    case FACT_DECIMAL:
        return json_sprintf("%" PRIu64, (uint64_t)value.number);
    case FACT_REAL:
        memcpy(&real, &(uint32_t){(uint32_t)value.number}, sizeof real);
        return json_real(real);
    default:
        return json_integer(value.number);
    }
}

static json_t *put_fields(json_t *object, enum fact_record kind, const void *record, const void *usual)
{
    uint64_t unusual = facts_unusual(kind, record, usual);
    for (uint32_t i = 0; i < fact_tables[kind].count; i++) {
        const struct fact *fact = &fact_tables[kind].facts[i];
        if (!fact->implied && (fact->always || unusual >> i & 1))
            json_object_set_new(object, fact->key, field_value(fact, fact_get(fact, record)));
    }
    return object;
}

static json_t *call_value(const struct program *program, struct call_entry entry,
                          const struct call_entry *usual)
{
    json_t *object = json_object();
    put_text(object, "callee", entry.step.callee == NONE ? NULL : program->functions[entry.step.callee].name);
    if (!entry.call.placed)
        entry.call.place = (struct place){.stray = entry.call.place.stray};
    put_fields(object, OF_CALL, &entry, usual);
    if (!entry.call.placed)
        json_object_del(object, "offset");
    return object;
}

static json_t *step_value(const struct program *program, const struct function *function,
                          const struct step *step)
{
    json_t *array =
        json_pack("[III]", (json_int_t)step->call, (json_int_t)(step->variant == NONE ? 0 : step->variant),
                  (json_int_t)step->block);
    int flags = (step->invoke ? STEP_INVOKE : 0) | (step->dead_end ? STEP_DEAD_END : 0);
    bool resolved = step->callee != function->body[step->call].callee;
    if (flags || resolved)
        json_array_append_new(array, json_integer(flags));
    if (resolved)
        json_array_append_new(array, json_text(program->functions[step->callee].name));
    if (resolved && program->functions[step->callee].module != function->module)
        json_array_append_new(array, json_integer(program->functions[step->callee].module));
    return array;
}

static void put_feeds(json_t *object, struct feed_list feeds)
{
    for (uint32_t i = 0; i < feeds.count; i++)
        append(object, "feeds",
               json_pack("[III]", (json_int_t)feeds.all[i].feeder, (json_int_t)feeds.all[i].call,
                         (json_int_t)feeds.all[i].variant));
}

static json_t *variant_value(const struct program *program, const struct function *function,
                             const struct variant *variant)
{
    struct variant usual = {0};
    facts_set_usual(OF_VARIANT, &usual);
    json_t *object = put_fields(json_object(), OF_VARIANT, variant, &usual);
    put_feeds(object, variant->feeds);
    if (!variant->whole) {
        json_object_set_new(object, "calls", json_array());
        for (uint32_t i = 0; i < variant->step_count; i++)
            append(object, "calls", step_value(program, function, &variant->steps[i]));
    }
    return object;
}

static json_t *block_value(const struct function *function, const struct block *block)
{
    json_t *array = json_pack("[I]", (json_int_t)block->size);
    for (uint32_t i = block->locations.first; i < span_end(block->locations); i++) {
        json_int_t offset = location_offset(function->locations[i]);
        json_int_t discriminator = location_discriminator(function->locations[i]);
        json_array_append_new(array, discriminator ? json_pack("[II]", offset, discriminator)
                                                   : json_integer(offset));
    }
    return array;
}

static json_t *function_value(const struct program *program, uint32_t id)
{
    const struct function *function = &program->functions[id], *owner = &program->functions[function->owner];
    json_t *object = json_object();
    const char *file = facts_usual_file(function);
    put_text(object, "name", function->name);
    if (owner != function) {
        json_object_set_new(object, "same_as", json_integer(owner->module));
        put_text(object, "aliasee", owner->name == function->name ? NULL : owner->name);
    }
    if (owner != function && function_defined(function)) {
        put_text(object, "linkage", function->linkage ? facts_linkages[function->linkage] : NULL);
        return object;
    }
    struct function usual = {0};
    const struct scope usual_scope = facts_usual_scope(file);
    const struct call_entry usual_call = facts_usual_call(file);
    facts_set_usual(OF_FUNCTION, &usual);
    put_fields(object, OF_FUNCTION, function, &usual);
    put_text(object, "file", file);
    for (uint32_t i = 0; i < function->ref_count; i++)
        append(object, "refs", json_text(program->functions[function->refs[i]].name));
    for (uint32_t i = 0; i < function->block_count; i++)
        append(object, "blocks", block_value(function, &function->blocks[i]));
    for (uint32_t i = 0; i < function->block_count && function->has_work; i++)
        for (int level = 0; level < MEASURED_LEVELS; level++)
            append(object, "work", json_integer(function->blocks[i].work[level]));
    for (uint32_t i = 0; i < function->jump_count; i++) {
        append(object, "jumps", json_integer(function->jumps[i].from));
        append(object, "jumps", json_integer(function->jumps[i].to));
    }
    for (uint32_t i = 0; i < function->scope_count; i++)
        append(object, "scopes", put_fields(json_object(), OF_SCOPE, &function->scopes[i], &usual_scope));
    for (uint32_t i = 0; i < function->call_count; i++)
        append(object, "calls", call_value(program, facts_call_entry(function, i), &usual_call));
    for (uint32_t i = 0; i < function->variant_count; i++)
        append(object, "variants", variant_value(program, function, &function->variants[i]));
    put_feeds(object, function->feeds);
    if (function->invoked)
        json_object_set_new(object, "invoked", json_integer(function->invoked));
    return object;
}

static void print_value(GString *out, json_t *value)
{
    json_print(out, value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(FACTS_DIGITS));
}

static void print_module(GString *out, const struct program *program, const struct module *module)
{
    struct module usual = {0};
    facts_set_usual(OF_MODULE, &usual);
    g_string_append_c(out, '\n');
    print_value(out, put_fields(json_object(), OF_MODULE, module, &usual));
    /* The functions follow within the same object, each on a line of its own. */
    g_string_append(g_string_truncate(out, out->len - 1), ",\"functions\":[");
    const char *separator = "\n";
    for (uint32_t i = module->functions.first; i < span_end(module->functions); i++) {
        g_string_append(out, separator);
        print_value(out, function_value(program, i));
        separator = ",\n";
    }
    g_string_append(out, "\n]}");
}

GString *facts_print(const struct program *program)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "{\"format\":\"inlinesim-facts\",\"version\":%d,\"modules\":[", FACTS_VERSION);
    for (uint32_t i = 0; i < program->module_count; i++) {
        g_string_append(out, i ? "," : "");
        print_module(out, program, &program->modules[i]);
    }
    return g_string_append(out, "]}\n");
}
