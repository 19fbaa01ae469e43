/*
 * Reads a facts file. Each module takes three passes, since calls may point forwards: names and
 * properties, then bodies, then variants. Every index is checked here, so nothing later has to.
 */
#include "callgraph/facts.h"
#include "callgraph/profile/profile.h"
#include "callgraph/support/json_fields.h"

#include <string.h>

/* Far above any real function, and low enough that sums of them fit easily. */
enum { SIZE_LIMIT = 100000000, COST_LIMIT = INT32_MAX, ARGUMENT_LIMIT = 65535, SCOPE_DEPTH_LIMIT = 1000 };

struct reader {
    struct fields in;
    struct program *program;
    GHashTable *index; /* name to function, plus one, in this module */
};

static uint32_t length(const json_t *array)
{
    return (uint32_t)json_array_size(array);
}

static void at(struct reader *r, uint32_t function, const char *part, uint32_t index)
{
    g_snprintf(r->in.where, sizeof r->in.where, part ? "function \"%.400s\", %s %u" : "function \"%.400s\"",
               r->program->functions[function].name, part, index);
}

/* A name that the module does not list is a declaration. This may move the functions. */
static uint32_t function_named(struct reader *r, const char *name)
{
    if (!name)
        return NONE;
    uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(r->index, name));
    if (!found) {
        found = program_add_function(r->program, name) + 1;
        g_hash_table_insert(r->index, (char *)r->program->functions[found - 1].name, GUINT_TO_POINTER(found));
    }
    return found - 1;
}

/* An optional index into a list of `count` things. */
static uint32_t read_index(struct reader *r, const json_t *value, const char *what, uint32_t count,
                           uint32_t usual)
{
    return (uint32_t)value_integer(&r->in, value, what, 0, (int64_t)count - 1, usual);
}

static void read_blocks(struct reader *r, struct function *function, const json_t *list)
{
    g_autoptr(GArray) locations = ARRAY_OF(uint64_t);
    function->block_count = length(list);
    function->blocks = g_new0(struct block, function->block_count);
    for (uint32_t b = 0; b < function->block_count; b++) {
        const json_t *block = json_array_get(list, b);
        if (!length(block))
            fields_fail(&r->in, "block %u must be a list that starts with its size", b);
        function->blocks[b].size = read_index(r, json_array_get(block, 0), "block size", SIZE_LIMIT, 0);
        function->blocks[b].locations.first = locations->len;
        for (uint32_t i = 1; i < length(block); i++) {
            const json_t *place = json_array_get(block, i);
            const json_t *offset = json_is_array(place) ? json_array_get(place, 0) : place;
            uint64_t location =
                location_make(read_index(r, offset, "block location", NONE, 0),
                              read_index(r, json_array_get(place, 1), "discriminator", NONE, 0));
            g_array_append_val(locations, location);
            function->blocks[b].locations.count++;
        }
    }
    function->location_count = locations->len;
    function->locations = g_array_steal(locations, NULL);
}

static void read_properties(struct reader *r, struct function *function, json_t *object)
{
    struct fields *in = &r->in;
    function->linkage = field_word(in, object, "linkage", facts_linkages);
    function->elision = field_word(in, object, "elision", facts_elisions);
    const json_t *attributes = field_array(in, object, "attributes");
    for (uint32_t i = 0; i < length(attributes); i++)
        function->flags |= 1U << value_word(in, json_array_get(attributes, i), "attributes", facts_flags);
    function->size = field_unsigned(in, object, "size", SIZE_LIMIT, 0);
    if (function_defined(function) && !function->size)
        fields_fail(in, "a defined function needs a \"size\" of at least 1 instruction");
    function->parameters = field_unsigned(in, object, "parameters", ARGUMENT_LIMIT, 0);
    function->bytes = field_unsigned(in, object, "bytes", INT32_MAX, 0);
    function->small_bytes = field_unsigned(in, object, "small_bytes", INT32_MAX, function->bytes);
    function->stack_bytes = field_unsigned(in, object, "stack_bytes", UINT32_MAX, 0);
    function->signature = program_text(r->program, field_text(in, object, "signature"));
    const char *checksum = field_text(in, object, "checksum");
    if (checksum && !g_ascii_string_to_unsigned(checksum, 10, 0, UINT64_MAX, &function->checksum, NULL))
        fields_fail(in, "\"checksum\" must be a decimal number in a string");
    read_blocks(r, function, field_array(in, object, "blocks"));
    if (function_defined(function)) {
        function->variant_count = MAX(length(field_array(in, object, "variants")), 1);
        function->variants = g_new0(struct variant, function->variant_count);
    }
    function->invoked =
        read_index(r, json_object_get(object, "invoked"), "invoked", function->variant_count, 0);
}

static void declare_function(struct reader *r, json_t *object, uint32_t position)
{
    const char *name = field_text(&r->in, object, "name");
    if (!name)
        fields_fail(&r->in, "entry %u of \"functions\" needs a \"name\"", position);
    else if (g_hash_table_contains(r->index, name))
        fields_fail(&r->in, "\"%s\" is listed twice in one module", name);
    if (r->in.failed)
        return;
    uint32_t id = function_named(r, name);
    at(r, id, NULL, 0);
    if (fields_expect(
            &r->in, object,
            "name linkage attributes elision size parameters bytes small_bytes stack_bytes signature "
            "checksum file refs blocks scopes calls variants feeds invoked"))
        read_properties(r, &r->program->functions[id], object);
    r->in.where[0] = '\0';
}

static struct place read_place(struct reader *r, const json_t *object, const char *usual_file)
{
    struct fields *in = &r->in;
    const char *file = field_text(in, object, "file");
    return (struct place){
        .file = program_text(r->program, file ? file : usual_file),
        .line = field_unsigned(in, object, "line", UINT32_MAX, 0),
        .column = field_unsigned(in, object, "column", UINT32_MAX, 0),
        .offset =
            (int32_t)value_integer(in, json_object_get(object, "offset"), "offset", INT32_MIN, INT32_MAX, 0),
        .discriminator = field_unsigned(in, object, "discriminator", UINT32_MAX, 0),
        .probe = field_unsigned(in, object, "probe", UINT32_MAX, 0),
        .stray = field_flag(in, object, "stray", false),
    };
}

static void read_scopes(struct reader *r, uint32_t id, const json_t *list, const char *file)
{
    struct function *function = &r->program->functions[id];
    function->scopes = g_new0(struct scope, length(list));
    g_autofree uint32_t *depth = g_new0(uint32_t, length(list));
    for (uint32_t i = 0; i < length(list); i++) {
        json_t *object = json_array_get(list, i);
        at(r, id, "scope", i);
        fields_expect(&r->in, object, "name parent offset discriminator probe file line column");
        struct scope *scope = &function->scopes[function->scope_count++];
        scope->name = program_text(r->program, field_text(&r->in, object, "name"));
        scope->parent = read_index(r, json_object_get(object, "parent"), "parent", i, NONE);
        scope->place = read_place(r, object, file);
        depth[i] = scope->parent == NONE ? 1 : depth[scope->parent] + 1;
        if (!scope->name)
            fields_fail(&r->in, "a scope needs a \"name\"");
        if (depth[i] > SCOPE_DEPTH_LIMIT)
            fields_fail(&r->in, "scopes nest deeper than the limit of %d", SCOPE_DEPTH_LIMIT);
    }
}

static uint32_t read_variant_index(struct reader *r, const json_t *value, uint32_t callee)
{
    if (callee == NONE || !function_defined(&r->program->functions[callee]))
        return NONE;
    return read_index(r, value, "variant", r->program->functions[callee].variant_count, 0);
}

static void read_call(struct reader *r, uint32_t id, json_t *object, const char *file)
{
    struct fields *in = &r->in;
    fields_expect(in, object,
                  "callee kind offset discriminator probe file line column scope factor arguments signature "
                  "block variant used stray rare folded invoke dead_end cost growth verdict");
    uint32_t callee = function_named(r, field_text(in, object, "callee"));
    struct function *function = &r->program->functions[id];
    uint32_t index = function->call_count++;
    function->calls[index] = (struct call){
        .place = read_place(r, object, file),
        .kind = field_word(in, object, "kind", facts_kinds),
        .scope = read_index(r, json_object_get(object, "scope"), "scope", function->scope_count, NONE),
        .factor = field_unsigned(in, object, "factor", 127, 100),
        .arguments = field_unsigned(in, object, "arguments", ARGUMENT_LIMIT, 0),
        .signature = program_text(r->program, field_text(in, object, "signature")),
        .placed = json_object_get(object, "offset") || json_object_get(object, "probe"),
        .result_used = field_flag(in, object, "used", false),
        .rare = field_flag(in, object, "rare", false),
        .folded = field_flag(in, object, "folded", false),
    };
    function->body[index] = (struct step){
        .call = index,
        .callee = callee,
        .variant = read_variant_index(r, json_object_get(object, "variant"), callee),
        .block = field_unsigned(in, object, "block", NONE - 1, 0),
        .invoke = field_flag(in, object, "invoke", false),
        .dead_end = field_flag(in, object, "dead_end", false),
    };
    if ((function->calls[index].kind == CALL_DIRECT) != (callee != NONE))
        fields_fail(in, "a call has either a \"callee\", or a \"kind\" of indirect or opaque");
}

static struct feed_list read_feeds(struct reader *r, uint32_t id, const struct variant *variant,
                                   const json_t *object)
{
    const struct function *function = &r->program->functions[id];
    const json_t *list = field_array(&r->in, object, "feeds");
    struct feed_list feeds = {g_new0(struct feed, length(list)), length(list)};
    for (uint32_t i = 0; i < feeds.count && !r->in.failed; i++) {
        const json_t *array = json_array_get(list, i);
        struct feed *feed = &feeds.all[i];
        feed->feeder = read_index(r, json_array_get(array, 0), "feeder", function->call_count, NONE);
        feed->call = read_index(r, json_array_get(array, 1), "call", function->call_count, NONE);
        const struct step *step = feed->call == NONE ? NULL : variant_step(function, variant, feed->call);
        if (length(array) != 3 || !step || step->variant == NONE || feed->feeder == feed->call)
            fields_fail(
                &r->in,
                "each of \"feeds\" must be [feeder, call, variant], for a call to a defined function");
        else
            feed->variant = read_variant_index(r, json_array_get(array, 2), step->callee);
    }
    return feeds;
}

static void read_body(struct reader *r, uint32_t id, const json_t *object)
{
    at(r, id, NULL, 0);
    const char *file = field_text(&r->in, object, "file");
    const json_t *refs = field_array(&r->in, object, "refs"), *calls = field_array(&r->in, object, "calls");
    struct function *function = &r->program->functions[id];
    if (length(calls) && !function_defined(function))
        fields_fail(&r->in, "only a defined function has \"calls\"");
    function->calls = g_new0(struct call, length(calls));
    function->body = g_new0(struct step, length(calls));
    uint32_t *targets = function->refs = g_new0(uint32_t, length(refs));
    function->ref_count = length(refs);
    for (uint32_t i = 0; i < length(refs); i++)
        targets[i] = function_named(r, value_text(&r->in, json_array_get(refs, i), "refs"));
    read_scopes(r, id, field_array(&r->in, object, "scopes"), file);
    for (uint32_t i = 0; i < length(calls) && !r->in.failed; i++) {
        at(r, id, "call", i);
        read_call(r, id, json_array_get(calls, i), file);
    }
    r->program->functions[id].feeds = read_feeds(r, id, NULL, object);
}

static void read_price(struct reader *r, const json_t *object, struct variant *variant)
{
    struct fields *in = &r->in;
    const json_t *cost = json_object_get(object, "cost"), *growth = json_object_get(object, "growth");
    variant->cost = (int32_t)value_integer(in, cost, "cost", -COST_LIMIT, COST_LIMIT, variant->cost);
    variant->growth = (int32_t)value_integer(in, growth, "growth", -SIZE_LIMIT, SIZE_LIMIT, variant->growth);
    variant->late_cost = (int32_t)value_integer(in, json_object_get(object, "late_cost"), "late_cost",
                                                -COST_LIMIT, COST_LIMIT, variant->cost);
    if (json_object_get(object, "verdict"))
        variant->verdict = field_word(in, object, "verdict", facts_verdicts);
}

static struct step read_step(struct reader *r, uint32_t id, const json_t *array)
{
    if (length(array) < 3 || length(array) > 5)
        fields_fail(&r->in,
                    "each of \"calls\" must be [call, variant, block], then perhaps flags and a callee");
    uint32_t call = read_index(r, json_array_get(array, 0), "call", r->program->functions[id].call_count, 0);
    uint32_t callee = function_named(r, value_text(&r->in, json_array_get(array, 4), "callee"));
    if (!r->in.failed && callee != NONE && r->program->functions[id].body[call].callee != NONE)
        fields_fail(&r->in, "only an indirect call can be given a callee here");
    if (r->in.failed)
        return (struct step){0};
    if (callee == NONE)
        callee = r->program->functions[id].body[call].callee;
    uint32_t flags = read_index(r, json_array_get(array, 3), "flags", (STEP_INVOKE | STEP_DEAD_END) + 1, 0);
    return (struct step){call,
                         callee,
                         read_variant_index(r, json_array_get(array, 1), callee),
                         read_index(r, json_array_get(array, 2), "block", NONE, 0),
                         flags & STEP_INVOKE,
                         flags & STEP_DEAD_END};
}

static void read_steps(struct reader *r, uint32_t id, const json_t *list, struct variant *variant)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    variant->whole = false;
    variant->step_count = length(list);
    variant->steps = g_new0(struct step, variant->step_count);
    for (uint32_t i = 0; i < variant->step_count && !r->in.failed; i++) {
        variant->steps[i] = read_step(r, id, json_array_get(list, i));
        if (!g_hash_table_add(seen, GUINT_TO_POINTER(variant->steps[i].call)))
            fields_fail(&r->in, "call %u is listed twice", variant->steps[i].call);
    }
}

static void read_variants(struct reader *r, uint32_t id, const json_t *list)
{
    if (!r->program->functions[id].variant_count)
        return;
    const struct variant estimate = variant_estimate(&r->program->functions[id]);
    r->program->functions[id].variants[0] = estimate;
    for (uint32_t i = 0; i < length(list) && !r->in.failed; i++) {
        json_t *object = json_array_get(list, i);
        struct variant *variant = &r->program->functions[id].variants[i];
        at(r, id, "variant", i);
        fields_expect(&r->in, object, "cost growth verdict late_cost share exit straight calls feeds");
        *variant = estimate;
        read_price(r, object, variant);
        variant->share = field_unsigned(&r->in, object, "share", 100, 100);
        variant->exit_block = field_unsigned(&r->in, object, "exit", NONE - 1, estimate.exit_block);
        variant->straight = field_flag(&r->in, object, "straight", estimate.straight);
        if (field_array(&r->in, object, "calls"))
            read_steps(r, id, json_object_get(object, "calls"), variant);
        variant->feeds = read_feeds(r, id, variant, object);
    }
}

/* A cost, growth or verdict written on a call is short for a variant of its own. */
static void read_call_prices(struct reader *r, uint32_t id, const json_t *calls)
{
    for (uint32_t i = 0; i < length(calls); i++) {
        const json_t *object = json_array_get(calls, i);
        struct step *step = &r->program->functions[id].body[i];
        bool priced = json_object_get(object, "cost") || json_object_get(object, "growth") ||
                      json_object_get(object, "verdict");
        if (!priced || step->variant == NONE)
            continue;
        struct function *callee = &r->program->functions[step->callee];
        struct variant variant = callee->variants[step->variant];
        variant.whole = true;
        variant.feeds = (struct feed_list){0};
        variant.steps = callee->body;
        variant.step_count = callee->call_count;
        at(r, id, "call", i);
        read_price(r, object, &variant);
        step->variant = callee->variant_count++;
        callee->variants = g_renew(struct variant, callee->variants, callee->variant_count);
        callee->variants[step->variant] = variant;
    }
}

static bool has_probes(const struct program *program, struct span functions)
{
    for (uint32_t f = functions.first; f < span_end(functions); f++)
        for (uint32_t i = 0; i < program->functions[f].call_count; i++)
            if (program->functions[f].calls[i].place.probe)
                return true;
    return false;
}

static void read_module(struct reader *r, json_t *object, uint32_t position)
{
    g_snprintf(r->in.where, sizeof r->in.where, "module %u", position);
    fields_expect(&r->in, object, "name stage probes functions");
    const char *name = field_text(&r->in, object, "name");
    struct module *module = program_add_module(r->program, name ? name : "");
    module->stage = field_word(&r->in, object, "stage", facts_stages);
    const json_t *list = field_array(&r->in, object, "functions");
    uint32_t first = r->program->function_count;
    g_hash_table_remove_all(r->index);

    for (uint32_t i = 0; i < length(list) && !r->in.failed; i++)
        declare_function(r, json_array_get(list, i), i);
    for (uint32_t i = 0; i < length(list) && !r->in.failed; i++)
        read_body(r, first + i, json_array_get(list, i));
    for (uint32_t i = 0; i < length(list) && !r->in.failed; i++)
        read_variants(r, first + i, json_object_get(json_array_get(list, i), "variants"));
    for (uint32_t i = 0; i < length(list) && !r->in.failed; i++)
        read_call_prices(r, first + i, json_object_get(json_array_get(list, i), "calls"));
    g_snprintf(r->in.where, sizeof r->in.where, "module %u", position);
    module->probes = field_flag(&r->in, object, "probes", has_probes(r->program, module->functions));
}

bool facts_parse(struct program *program, const char *path, const char *text, size_t size, struct error *err)
{
    g_autoptr(GHashTable) index = g_hash_table_new(g_str_hash, g_str_equal);
    struct reader r = {.in = {.path = path, .err = err}, .program = program, .index = index};
    json_auto_t *root = fields_open(&r.in, text, size, "inlinesim-facts", FACTS_VERSION);
    if (!root || !fields_expect(&r.in, root, "format version comment modules"))
        return false;
    const json_t *modules = field_array(&r.in, root, "modules");
    if (!length(modules))
        fields_fail(&r.in, "expected a list of \"modules\"");
    for (uint32_t i = 0; i < length(modules) && !r.in.failed; i++)
        read_module(&r, json_array_get(modules, i), i);
    return !r.in.failed;
}
