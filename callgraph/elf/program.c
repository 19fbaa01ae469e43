/* Program facts from a binary's symbols, with the calls that the profile shows. */
#include "callgraph/elf/facts.h"
#include "callgraph/program/guess.h"

#include <string.h>

/*
 * The median function of duktape, json, stb and toml has from 2.8 to 4.6 bytes for each IR instruction, with
 * and without probes.
 */
enum { BYTES_PER_INSTRUCTION = 4, LARGEST_FUNCTION = 1 << 28 };

/* What the binary has under one of the profile's names. */
struct binary_name {
    const struct elf_function *symbol; /* the largest of that name, or NULL */
    uint64_t checksum;
    bool mentioned; /* by a symbol, a probe descriptor or the debug information */
};

static uint32_t find_name(const struct profile *profile, const char *text)
{
    return profile_find_name(profile, text,
                             name_canonical_length(text, ELIDE_SELECTED, profile->unique_names));
}

static struct binary_name *look_up_names(const struct elf_facts *facts, const struct profile *profile)
{
    struct binary_name *in_binary = g_new0(struct binary_name, profile->name_count + 1);
    for (guint i = 0; i < facts->functions->len; i++) {
        const struct elf_function *function = &facts->functions->at[i];
        uint32_t name = find_name(profile, function->name);
        if (name == NONE)
            continue;
        in_binary[name].mentioned = true;
        in_binary[name].checksum = function->checksum ? function->checksum : in_binary[name].checksum;
        if (function->bytes > (in_binary[name].symbol ? in_binary[name].symbol->bytes : 0))
            in_binary[name].symbol = function;
    }
    for (guint i = 0; i < facts->names->len; i++) {
        uint32_t name = find_name(profile, facts->names->pdata[i]);
        if (name != NONE)
            in_binary[name].mentioned = true;
    }
    return in_binary;
}

/*
 * A function that was inlined everywhere has no symbol. So if the binary has only symbols, it is taken to
 * have each function that the profile shows under one that it does have.
 */
static void trust_inlinees(struct binary_name *in_binary, const struct profile *profile)
{
    for (uint32_t i = 1; i < profile->context_count; i++) {
        const struct context *context = &profile->contexts[i];
        if (context->parent != ROOT_CONTEXT && in_binary[profile->contexts[context->parent].name].mentioned)
            in_binary[context->name].mentioned = true;
    }
}

static void set_size(struct function *function, uint64_t bytes)
{
    function->linkage = LINKAGE_EXTERNAL;
    function->elision = ELIDE_NONE;
    function->bytes = (uint32_t)MIN(bytes, LARGEST_FUNCTION);
    function->size = MAX(function->bytes / BYTES_PER_INSTRUCTION, function->call_count + 1);
    function_estimate_variant(function);
}

static guint hash_code(const void *symbol)
{
    return (guint)((const struct elf_function *)symbol)->address;
}

static gboolean same_code(const void *left, const void *right)
{
    const struct elf_function *a = left, *b = right;
    return a->address == b->address && a->bytes == b->bytes;
}

/*
 * Adds the functions that have no samples. They count towards the program's size, and one may be a sampled
 * function under another name.
 */
static void add_unsampled(struct program *program, const struct elf_facts *facts,
                          const struct profile *profile, GHashTable *counted)
{
    for (guint i = 0; i < facts->functions->len; i++) {
        struct elf_function *symbol = &facts->functions->at[i];
        bool sampled = find_name(profile, symbol->name) != NONE;
        bool has_code = symbol->bytes && g_hash_table_add(counted, symbol);
        if (sampled && !has_code)
            continue;
        /* Local functions may share a name. */
        g_autofree char *name = sampled ? g_strdup_printf("%s.%u", symbol->name, i) : g_strdup(symbol->name);
        uint32_t id = program_add_function(program, name);
        set_size(&program->functions[id], has_code ? symbol->bytes : 0);
        program->functions[id].linkage = has_code ? LINKAGE_KEPT : LINKAGE_LOCAL;
    }
}

struct program *elf_program(const struct elf_facts *facts, const struct profile *profile)
{
    g_autofree struct binary_name *in_binary = look_up_names(facts, profile);
    if (!facts->has_probes && !facts->names->len)
        trust_inlinees(in_binary, profile);
    g_autofree bool *defined = g_new(bool, profile->name_count + 1);
    for (uint32_t name = 0; name < profile->name_count; name++)
        defined[name] =
            in_binary[name].symbol || (in_binary[name].mentioned && profile->names[name].contexts.count);

    struct program *program = program_guess_some(profile, defined);
    program->source = FACTS_FROM_ELF;
    g_autoptr(GHashTable) counted = g_hash_table_new(hash_code, same_code); /* Aliases share their code. */
    for (uint32_t name = 0; name < profile->name_count; name++) {
        struct function *function = &program->functions[name];
        function->checksum = in_binary[name].checksum;
        if (in_binary[name].symbol) {
            set_size(function, in_binary[name].symbol->bytes);
            g_hash_table_add(counted, (void *)in_binary[name].symbol);
        } else if (defined[name]) {
            function->linkage = LINKAGE_LOCAL; /* It left no code of its own, so it may leave none again. */
        }
    }
    add_unsampled(program, facts, profile, counted);
    return program;
}
