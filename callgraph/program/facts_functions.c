/* Reads one entry of a module's "functions" from JSON. */
#include "callgraph/profile/profile.h"
#include "callgraph/program/facts_reader.h"

#include <float.h>

/* The frequency of a call that a file marks "rare": under the 2% at which LLVM takes it for cold. */
#define RARE_FREQUENCY 0.01F

static int64_t read_words(struct fields *in, const struct fact *fact, const json_t *object)
{
    const json_t *list = field_array(in, object, fact->key);
    int64_t bits = 0;
    for (uint32_t i = 0; i < length(list); i++)
        bits |= 1L << value_word(in, json_array_get(list, i), fact->key, fact->words);
    return bits;
}

static int64_t read_decimal(struct fields *in, const char *key, const char *text)
{
    guint64 number = 0;
    if (text && !g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, &number, NULL))
        fields_fail(in, "\"%s\" must be a decimal number in a string", key);
    return (int64_t)number;
}

static int64_t real_bits(double number)
{
    uint32_t bits = 0;
    memcpy(&bits, &(float){number > 0 ? (float)MIN(number, FLT_MAX) : 0}, sizeof bits);
    return bits;
}

/* `value` is the object's field. */
static int64_t read_number(struct fields *in, const struct fact *fact, const json_t *object,
                           const json_t *value)
{
    switch (fact->type) {
    case FACT_FLAG:
        return field_flag(in, object, fact->key, false);
    case FACT_KNOWN:
        return field_flag(in, object, fact->key, false) ? KNOWN_YES : KNOWN_NO;
    case FACT_WORD:
        return value_word(in, value, fact->key, fact->words);
    case FACT_WORDS:
        return read_words(in, fact, object);
    case FACT_DECIMAL:
        return read_decimal(in, fact->key, value_text(in, value, fact->key));
    case FACT_REAL:
        return real_bits(field_real(in, object, fact->key, 0));
    default:
        return value_integer(in, value, fact->key, fact->low, fact->high, fact->usual);
    }
}

static void refuse_unknown(struct fields *in, const struct fact_table *table, json_t *object)
{
    g_autoptr(GString) keys = g_string_new(table->other_keys);
    for (uint32_t i = 0; i < table->count; i++)
        if (!table->facts[i].implied)
            g_string_append_printf(keys, "%s%s", keys->len ? " " : "", table->facts[i].key);
    fields_expect(in, object, keys->str);
}

void facts_read_fields(struct reader *r, enum fact_record kind, json_t *object, void *record)
{
    struct fields *in = &r->file.in;
    const struct fact_table *table = &fact_tables[kind];
    bool known = json_is_object(object);
    uint64_t given = 0;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const struct fact *fact = fact_named(kind, json_object_iter_key(at));
        const json_t *field = json_object_iter_value(at);
        if (!fact || fact->implied) {
            known = known && fields_among(json_object_iter_key(at), table->other_keys);
            continue;
        }
        union fact_value value = {0};
        if (fact->type == FACT_TEXT)
            value.text = program_text(r->file.program, value_text(in, field, fact->key));
        else
            value.number = read_number(in, fact, object, field);
        fact_set(fact, record, value);
        given |= (uint64_t)1 << (fact - table->facts);
    }
    if (!known)
        refuse_unknown(in, table, object);
    facts_set_alike(kind, record, given);
}

static void read_blocks(struct reader *r, struct function *function, const json_t *list)
{
    size_t room = 0;
    for (uint32_t b = 0; b < length(list); b++)
        room += MAX(length(json_array_get(list, b)), 1) - 1;
    function->locations = g_new(uint64_t, room);
    function->block_count = length(list);
    function->blocks = g_new0(struct block, function->block_count);
    for (uint32_t b = 0; b < function->block_count; b++) {
        const json_t *block = json_array_get(list, b);
        if (!length(block))
            fields_fail(&r->file.in, "block %u must be a list that starts with its size", b);
        function->blocks[b].size = read_index(r, json_array_get(block, 0), "block size", SIZE_LIMIT);
        function->blocks[b].locations.first = function->location_count;
        for (uint32_t i = 1; i < length(block); i++) {
            const json_t *place = json_array_get(block, i);
            const json_t *offset = json_is_array(place) ? json_array_get(place, 0) : place;
            function->locations[function->location_count++] =
                location_make(read_index(r, offset, "block location", NONE),
                              read_index(r, json_array_get(place, 1), "discriminator", NONE));
            function->blocks[b].locations.count++;
        }
    }
}

static void read_work(struct reader *r, struct function *function, const json_t *list)
{
    function->has_work = length(list);
    if (function->has_work && length(list) != (size_t)MEASURED_LEVELS * function->block_count) {
        fields_fail(&r->file.in, "\"work\" must have %d numbers for each block", MEASURED_LEVELS);
        return;
    }
    for (uint32_t i = 0; i < length(list); i++)
        function->blocks[i / MEASURED_LEVELS].work[i % MEASURED_LEVELS] =
            (uint16_t)read_index(r, json_array_get(list, i), "work", UINT16_MAX + 1);
}

static void read_jumps(struct reader *r, struct function *function, const json_t *list)
{
    if (length(list) % 2)
        fields_fail(&r->file.in, "\"jumps\" must have two blocks for each jump");
    function->jump_count = length(list) / 2;
    function->jumps = g_new(struct jump, function->jump_count);
    for (size_t i = 0; i < function->jump_count; i++) {
        function->jumps[i].from =
            read_index(r, json_array_get(list, 2 * i), "a jump's block", function->block_count);
        function->jumps[i].to =
            read_index(r, json_array_get(list, (2 * i) + 1), "a jump's block", function->block_count);
    }
}

static void read_refs(struct reader *r, struct function *function, const json_t *list)
{
    function->ref_count = length(list);
    function->refs = g_new(uint32_t, function->ref_count);
    for (uint32_t i = 0; i < function->ref_count; i++)
        function->refs[i] = note_name(r, value_text(&r->file.in, json_array_get(list, i), "refs"));
}

static void read_scopes(struct reader *r, uint32_t id, const json_t *list, const char *file)
{
    struct function *function = &r->file.program->functions[id];
    function->scope_count = length(list);
    function->scopes = g_new(struct scope, function->scope_count);
    for (uint32_t i = 0; i < function->scope_count; i++) {
        facts_at(&r->file, id, "scope", i);
        function->scopes[i] = facts_usual_scope(file);
        facts_read_fields(r, OF_SCOPE, json_array_get(list, i), &function->scopes[i]);
    }
}

static void read_calls(struct reader *r, uint32_t id, const json_t *list, const char *file)
{
    struct function *function = &r->file.program->functions[id];
    const struct call_entry usual = facts_usual_call(file);
    function->call_count = length(list);
    function->calls = g_new(struct call, function->call_count);
    function->body = g_new(struct step, function->call_count);
    for (uint32_t i = 0; i < function->call_count; i++) {
        json_t *object = json_array_get(list, i);
        struct call_entry entry = usual;
        facts_at(&r->file, id, "call", i);
        if (field_flag(&r->file.in, object, "rare", false))
            entry.call.frequency = RARE_FREQUENCY;
        facts_read_fields(r, OF_CALL, object, &entry);
        entry.call.placed = json_object_get(object, "offset") || json_object_get(object, "probe");
        entry.step.call = i;
        entry.step.callee = note_name(r, field_text(&r->file.in, object, "callee"));
        function->calls[i] = entry.call;
        function->body[i] = entry.step;
        if (json_object_get(object, "cost") || json_object_get(object, "growth") ||
            json_object_get(object, "verdict"))
            array_push(r->prices, (struct call_price){id, i, json_incref(object)});
    }
}

static void read_description(struct reader *r, uint32_t id, json_t *object)
{
    struct fields *in = &r->file.in;
    struct function *function = &r->file.program->functions[id];
    facts_set_usual(OF_FUNCTION, function);
    facts_read_fields(r, OF_FUNCTION, object, function);
    const char *file = program_text(r->file.program, field_text(in, object, "file"));
    const json_t *scopes = field_array(in, object, "scopes"), *calls = field_array(in, object, "calls"),
                 *variants = field_array(in, object, "variants");
    function->invoked = read_index(r, json_object_get(object, "invoked"), "invoked", NONE);
    function->feeds = facts_read_feeds(r, object);
    read_blocks(r, function, field_array(in, object, "blocks"));
    read_work(r, function, field_array(in, object, "work"));
    read_jumps(r, function, field_array(in, object, "jumps"));
    read_refs(r, function, field_array(in, object, "refs"));
    read_scopes(r, id, scopes, file);
    read_calls(r, id, calls, file);
    if (function_defined(function))
        facts_read_variants(r, id, variants);
    facts_at(&r->file, id, NULL, 0);
}

/* An entry with "same_as" is a declaration, an alias, or a copy of a definition in an earlier module. */
static void read_same_as(struct reader *r, uint32_t id, json_t *object)
{
    struct fields *in = &r->file.in;
    struct function *function = &r->file.program->functions[id];
    const json_t *module = json_object_get(object, "same_as");
    const char *aliasee = field_text(in, object, "aliasee");
    function->linkage = field_word(in, object, "linkage", facts_linkages);
    if (aliasee || function->linkage == LINKAGE_DECLARED) {
        read_description(r, id, object);
        if (function_defined(function))
            fields_fail(in, "an alias needs the attribute \"variable\"");
        refer(r, (struct reference){.from = id, .name = aliasee ? aliasee : function->name}, module);
        return;
    }
    fields_expect(in, object, "name linkage same_as");
    uint32_t owner = function_in(r, read_index(r, module, "same_as", r->indexes->len - 1), function->name);
    if (!in->failed)
        facts_copy_function(&r->file, id, owner);
}

void facts_read_function(struct reader *r, uint32_t id, json_t *object)
{
    facts_at(&r->file, id, NULL, 0);
    if (json_object_get(object, "same_as"))
        read_same_as(r, id, object);
    else if (json_object_get(object, "aliasee"))
        fields_fail(&r->file.in, "\"aliasee\" needs \"same_as\", the number of its module");
    else
        read_description(r, id, object);
}
