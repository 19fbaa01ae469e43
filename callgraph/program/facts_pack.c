/* Writes the compact form of facts, which facts_compact.h describes. */
#include "callgraph/profile/profile.h"
#include "callgraph/program/facts_compact.h"
#include "callgraph/support/byte_cursor.h"
#include "callgraph/support/pair_map.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct packer {
    const struct program *program;
    GString *out, *texts;
    GHashTable *numbers;      /* of the texts so far */
    GHashTable *descriptions; /* the hash of each definition's description, to its number */
    struct function usual_function;
    struct variant usual_variant;
};

static void put_text(struct packer *p, const char *text)
{
    uint32_t number = text ? GPOINTER_TO_UINT(g_hash_table_lookup(p->numbers, text)) : 0;
    if (text && !number) {
        number = g_hash_table_size(p->numbers) + 1;
        g_hash_table_insert(p->numbers, (char *)text, GUINT_TO_POINTER(number));
        g_string_append_c(g_string_append(p->texts, text), '\0');
    }
    put_uleb128(p->out, number);
}

static void put_symbol(struct packer *p, uint32_t function)
{
    put_text(p, function == NONE ? NULL : p->program->functions[function].name);
}

static void put_record(struct packer *p, enum fact_record kind, const void *record, const void *usual)
{
    uint64_t mask = facts_unusual(kind, record, usual);
    put_uleb128(p->out, mask);
    for (; mask; mask &= mask - 1) {
        const struct fact *fact = &fact_tables[kind].facts[__builtin_ctzll(mask)];
        union fact_value value = fact_get(fact, record);
        if (fact->type == FACT_TEXT)
            put_text(p, value.text);
        else if (fact->low < 0)
            put_uleb128(p->out, (uint64_t)(value.number < 0 ? (-2 * value.number) - 1 : 2 * value.number));
        else
            put_uleb128(p->out, (uint64_t)value.number);
    }
}

static void put_blocks(GString *out, const struct function *function)
{
    put_uleb128(out, function->block_count);
    put_uleb128(out, function->location_count);
    for (uint32_t b = 0; b < function->block_count; b++) {
        struct span locations = function->blocks[b].locations;
        put_uleb128(out, function->blocks[b].size);
        for (int level = 0; level < MEASURED_LEVELS && function->has_work; level++)
            put_uleb128(out, function->blocks[b].work[level]);
        put_uleb128(out, locations.count);
        /* The lowest bit says whether a discriminator follows. */
        for (uint32_t i = locations.first; i < span_end(locations); i++) {
            uint32_t discriminator = location_discriminator(function->locations[i]);
            put_uleb128(out, (uint64_t)location_offset(function->locations[i]) << 1 | (discriminator != 0));
            if (discriminator)
                put_uleb128(out, discriminator);
        }
    }
}

static void put_jumps(GString *out, const struct function *function)
{
    for (uint32_t i = 0; i < function->jump_count; i++) {
        put_uleb128(out, function->jumps[i].from);
        put_uleb128(out, function->jumps[i].to);
    }
}

static void put_feeds(GString *out, struct feed_list feeds)
{
    put_uleb128(out, feeds.count);
    for (uint32_t i = 0; i < feeds.count; i++) {
        put_uleb128(out, feeds.all[i].feeder);
        put_uleb128(out, feeds.all[i].call);
        put_uleb128(out, feeds.all[i].variant);
    }
}

static void put_step(struct packer *p, const struct function *function, const struct step *step)
{
    unsigned flags = (step->invoke ? STEP_INVOKE : 0U) | (step->dead_end ? STEP_DEAD_END : 0U);
    if (step->callee != function->body[step->call].callee)
        flags |= p->program->functions[step->callee].module == function->module ? STEP_NAMED : STEP_NUMBERED;
    put_uleb128(p->out, step->call);
    put_uleb128(p->out, step->variant == NONE ? 0 : step->variant);
    put_uleb128(p->out, step->block);
    put_uleb128(p->out, flags);
    if (flags & STEP_NAMED)
        put_symbol(p, step->callee);
    if (flags & STEP_NUMBERED)
        put_uleb128(p->out, step->callee);
}

static void put_variants(struct packer *p, const struct function *function)
{
    put_uleb128(p->out, function->variant_count);
    for (uint32_t v = 0; v < function->variant_count; v++) {
        const struct variant *variant = &function->variants[v];
        put_record(p, OF_VARIANT, variant, &p->usual_variant);
        put_feeds(p->out, variant->feeds);
        if (variant->whole)
            continue;
        put_uleb128(p->out, variant->step_count);
        for (uint32_t i = 0; i < variant->step_count; i++)
            put_step(p, function, &variant->steps[i]);
    }
}

static void put_description(struct packer *p, const struct function *function)
{
    const char *file = facts_usual_file(function);
    const struct scope usual_scope = facts_usual_scope(file);
    const struct call_entry usual_call = facts_usual_call(file);
    put_record(p, OF_FUNCTION, function, &p->usual_function);
    put_text(p, file);
    put_uleb128(p->out, function->ref_count);
    for (uint32_t i = 0; i < function->ref_count; i++)
        put_symbol(p, function->refs[i]);
    put_blocks(p->out, function);
    put_jumps(p->out, function);
    put_uleb128(p->out, function->scope_count);
    for (uint32_t i = 0; i < function->scope_count; i++)
        put_record(p, OF_SCOPE, &function->scopes[i], &usual_scope);
    put_uleb128(p->out, function->call_count);
    for (uint32_t i = 0; i < function->call_count; i++) {
        const struct call_entry entry = facts_call_entry(function, i);
        put_record(p, OF_CALL, &entry, &usual_call);
        put_symbol(p, entry.step.callee);
    }
    put_variants(p, function);
    put_feeds(p->out, function->feeds);
    put_uleb128(p->out, function->invoked);
}

/* Replaces the entry that begins at `start` with a reference, if an earlier one has the same bytes. */
static void store_once(struct packer *p, size_t start)
{
    XXH128_hash_t hash = XXH3_128bits(p->out->str + start, p->out->len - start);
    uint32_t earlier = pair_map_get(p->descriptions, hash.high64, hash.low64);
    if (earlier == NONE) {
        pair_map_set(p->descriptions, hash.high64, hash.low64, g_hash_table_size(p->descriptions));
        return;
    }
    put_uleb128(g_string_truncate(p->out, start), ENTRY_REPEATED);
    put_uleb128(p->out, earlier);
}

static void put_entry(struct packer *p, uint32_t id)
{
    const struct function *function = &p->program->functions[id];
    if (function->owner != id && function_defined(function)) {
        put_uleb128(p->out, ENTRY_COPY);
        put_uleb128(p->out, function->linkage);
        put_uleb128(p->out, function->owner);
        return;
    }
    size_t start = p->out->len;
    put_uleb128(p->out, ENTRY_DESCRIBED);
    put_description(p, function);
    put_uleb128(p->out, function->owner == id ? 0 : function->owner + 1);
    if (function_defined(function))
        store_once(p, start);
}

static void put_program(struct packer *p)
{
    struct module usual = {0};
    facts_set_usual(OF_MODULE, &usual);
    facts_set_usual(OF_FUNCTION, &p->usual_function);
    facts_set_usual(OF_VARIANT, &p->usual_variant);
    for (int kind = 0; kind < FACT_RECORDS; kind++) {
        put_uleb128(p->out, fact_tables[kind].count);
        for (uint32_t i = 0; i < fact_tables[kind].count; i++)
            put_text(p, fact_tables[kind].facts[i].key);
    }
    put_uleb128(p->out, p->program->module_count);
    for (uint32_t m = 0; m < p->program->module_count; m++) {
        struct span functions = p->program->modules[m].functions;
        put_record(p, OF_MODULE, &p->program->modules[m], &usual);
        put_uleb128(p->out, functions.count);
        for (uint32_t f = functions.first; f < span_end(functions); f++)
            put_symbol(p, f);
        for (uint32_t f = functions.first; f < span_end(functions); f++)
            put_entry(p, f);
    }
}

GString *facts_pack(const struct program *program)
{
    g_autoptr(GString) texts = g_string_new(NULL);
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) descriptions = pair_map_new();
    struct packer p = {program, g_string_new(NULL), texts, numbers, .descriptions = descriptions};
    put_program(&p);

    g_autoptr(GString) head = g_string_append_c(g_string_new(COMPACT_MAGIC), COMPACT_VERSION);
    put_uleb128(g_string_set_size(head, COMPACT_HEADER_SIZE), g_hash_table_size(numbers));
    g_string_append_len(head, texts->str, (gssize)texts->len);
    GString *out = g_string_prepend_len(p.out, head->str, (gssize)head->len);
    size_t size = out->len - COMPACT_HEADER_SIZE;
    const uint64_t size_and_hash[] = {GUINT64_TO_LE(size),
                                      GUINT64_TO_LE(XXH3_64bits(out->str + COMPACT_HEADER_SIZE, size))};
    memcpy(out->str + COMPACT_HEADER_SIZE - sizeof size_and_hash, size_and_hash, sizeof size_and_hash);
    return out;
}

GString *facts_for_file(const struct program *program, const char *path)
{
    g_autofree char *name = g_ascii_strdown(path, -1);
    bool json = g_str_has_suffix(name, ".json") || g_str_has_suffix(name, ".json.gz") || !strcmp(path, "-") ||
                file_is_stream(path);
    return json ? facts_print(program) : facts_pack(program);
}
