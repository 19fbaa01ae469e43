/* Writes program facts as JSON, leaving out every field that has its default. */
#include "callgraph/facts.h"
#include "callgraph/profile/profile.h"

#include "callgraph/support/json_text.h"
#include <inttypes.h>

const char *const facts_linkages[] = {"external", "local", "once", "available", "kept", "declared", NULL};
const char *const facts_flags[] = {"noinline", "alwaysinline", "inlinehint", "cold",
                                   "optsize",  "minsize",      "no-profile", "no-debug-info",
                                   "accurate", "variable",     NULL};
const char *const facts_elisions[] = {"all", "selected", "none", NULL};
const char *const facts_kinds[] = {"direct", "indirect", "opaque", NULL};
const char *const facts_verdicts[] = {"cost", "always", "never", NULL};
const char *const facts_stages[] = {"compile", "thin-prelink", "link", NULL};

static void put_number(json_t *object, const char *key, int64_t value, int64_t usual)
{
    if (value != usual)
        json_object_set_new(object, key, json_integer(value));
}

static void put_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_text(text));
}

static void put_word(json_t *object, const char *key, const char *const *words, unsigned value)
{
    put_text(object, key, value ? words[value] : NULL);
}

static void put_flag(json_t *object, const char *key, bool value)
{
    if (value)
        json_object_set_new(object, key, json_true());
}

static void append(json_t *object, const char *key, json_t *element)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), element);
}

/* A file name is written only where it differs from the function's. */
static void put_place(json_t *object, const struct place *place, const char *usual_file)
{
    json_object_set_new(object, "offset", json_integer(place->offset));
    put_number(object, "discriminator", place->discriminator, 0);
    put_number(object, "probe", place->probe, 0);
    put_text(object, "file", place->file == usual_file ? NULL : place->file);
    put_number(object, "line", place->line, 0);
    put_number(object, "column", place->column, 0);
}

static json_t *call_value(const struct program *program, const struct function *function, uint32_t index,
                          const char *usual_file)
{
    const struct call *call = &function->calls[index];
    const struct step *step = &function->body[index];
    json_t *object = json_object();
    put_text(object, "callee", step->callee == NONE ? NULL : program->functions[step->callee].name);
    put_word(object, "kind", facts_kinds, call->kind);
    if (call->placed)
        put_place(object, &call->place, usual_file);
    put_number(object, "scope", call->scope, NONE);
    put_number(object, "factor", call->factor, 100);
    put_number(object, "arguments", call->arguments, 0);
    put_text(object, "signature", call->signature);
    put_number(object, "block", step->block, 0);
    put_number(object, "variant", step->variant == NONE ? 0 : step->variant, 0);
    put_flag(object, "used", call->result_used);
    put_flag(object, "stray", call->place.stray);
    put_flag(object, "rare", call->rare);
    put_flag(object, "folded", call->folded);
    put_flag(object, "invoke", step->invoke);
    put_flag(object, "dead_end", step->dead_end);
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
    json_t *object = json_pack("{sisi}", "cost", variant->cost, "growth", variant->growth);
    put_word(object, "verdict", facts_verdicts, variant->verdict);
    put_number(object, "late_cost", variant->late_cost, variant->cost);
    put_number(object, "share", variant->share, 100);
    json_object_set_new(object, "exit", json_integer(variant->exit_block));
    json_object_set_new(object, "straight", json_boolean(variant->straight));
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

static json_t *scope_value(const struct scope *scope, const char *usual_file)
{
    json_t *object = json_object();
    put_text(object, "name", scope->name);
    put_number(object, "parent", scope->parent, NONE);
    put_place(object, &scope->place, usual_file);
    return object;
}

static void put_properties(json_t *object, const struct function *function)
{
    put_word(object, "linkage", facts_linkages, function->linkage);
    for (unsigned bit = 0; facts_flags[bit]; bit++)
        if (function->flags & 1U << bit)
            append(object, "attributes", json_string(facts_flags[bit]));
    put_word(object, "elision", facts_elisions, function->elision);
    put_number(object, "size", function->size, 0);
    put_number(object, "parameters", function->parameters, 0);
    put_number(object, "bytes", function->bytes, 0);
    put_number(object, "small_bytes", function->small_bytes, function->bytes);
    put_number(object, "stack_bytes", (int64_t)MIN(function->stack_bytes, UINT32_MAX), 0);
    put_text(object, "signature", function->signature);
    if (function->checksum)
        json_object_set_new(object, "checksum", json_sprintf("%" PRIu64, function->checksum));
}

static json_t *function_value(const struct program *program, const struct function *function)
{
    json_t *object = json_object();
    const char *file = function->call_count ? function->calls[0].place.file : NULL;
    put_text(object, "name", function->name);
    put_properties(object, function);
    put_text(object, "file", file);
    for (uint32_t i = 0; i < function->ref_count; i++)
        append(object, "refs", json_text(program->functions[function->refs[i]].name));
    for (uint32_t i = 0; i < function->block_count; i++)
        append(object, "blocks", block_value(function, &function->blocks[i]));
    for (uint32_t i = 0; i < function->scope_count; i++)
        append(object, "scopes", scope_value(&function->scopes[i], file));
    for (uint32_t i = 0; i < function->call_count; i++)
        append(object, "calls", call_value(program, function, i, file));
    for (uint32_t i = 0; i < function->variant_count; i++)
        append(object, "variants", variant_value(program, function, &function->variants[i]));
    put_feeds(object, function->feeds);
    put_number(object, "invoked", function->invoked, 0);
    return object;
}

static void print_value(GString *out, json_t *value)
{
    json_print(out, value, JSON_COMPACT | JSON_ENCODE_ANY);
}

static void print_module(GString *out, const struct program *program, const struct module *module)
{
    g_string_append(out, "\n{\"name\":");
    print_value(out, json_text(module->name));
    g_string_append_printf(out, ",\"stage\":\"%s\",\"probes\":%s,\"functions\":[",
                           facts_stages[module->stage], module->probes ? "true" : "false");
    const char *separator = "\n";
    for (uint32_t i = module->functions.first; i < span_end(module->functions); i++) {
        g_string_append(out, separator);
        print_value(out, function_value(program, &program->functions[i]));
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
