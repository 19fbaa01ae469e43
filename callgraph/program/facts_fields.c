/*
 * To add a field, give its struct a member and its table a row, and describe it in docs/facts.md. Files that
 * lack it go on loading, in both forms. JSON is written in the order of the rows.
 */
#include "callgraph/program/facts_fields.h"

const char *const facts_linkages[] = {"external", "local", "once", "available", "kept", "declared", NULL};
const char *const facts_flags[] = {"noinline", "alwaysinline", "inlinehint",    "cold",     "optsize",
                                   "minsize",  "no-profile",   "no-debug-info", "accurate", "variable",
                                   "hidden",   "noreturn",     "unimportable",  "optnone",  NULL};
const char *const facts_elisions[] = {"all", "selected", "none", NULL};
const char *const facts_kinds[] = {"direct", "indirect", "opaque", NULL};
const char *const facts_verdicts[] = {"cost", "always", "never", NULL};
const char *const facts_phases[] = {"compile", "thin-prelink", "link", "full-prelink", NULL};
const char *const facts_opt_levels[] = {"unknown", "O2", "O3", "Os", "Oz", NULL};
static const char *const link_levels[] = {"unknown", "O2", "O3", NULL};

/*
 * The bit patterns of 1 and of FLT_MAX. Floats that are not negative sort as their bits do, so ranges are
 * checked on the bits.
 */
enum { FLOAT_ONE = 0x3f800000, FLOAT_LARGEST = 0x7f7fffff };

/* Each names a member of RECORD. */
#define MEMBER(member) .offset = offsetof(RECORD, member), .size = sizeof(((RECORD *)0)->member)
#define NUMBER(member, most) FACT_NUMBER, MEMBER(member), .high = (most)
#define SIGNED(member, least, most) NUMBER(member, most), .low = (least)
#define INDEX(member) NUMBER(member, NONE - 1), .usual = NONE
#define FLAG(member) FACT_FLAG, MEMBER(member), .high = 1
#define KNOWN(member) FACT_KNOWN, MEMBER(member), .high = KNOWN_YES
#define WORD(member, list) FACT_WORD, MEMBER(member), .high = G_N_ELEMENTS(list) - 2, .words = (list)
#define WORDS(member, list)                                                                                  \
    FACT_WORDS, MEMBER(member), .high = (1L << (G_N_ELEMENTS(list) - 1)) - 1, .words = (list)
#define TEXT(member) FACT_TEXT, MEMBER(member)
#define DECIMAL(member) FACT_DECIMAL, MEMBER(member)
#define REAL(member) FACT_REAL, MEMBER(member), .high = FLOAT_LARGEST
/* Follows one of the macros above, to say that the default is the value of an earlier row. */
#define LIKE(row) .like = (&(const struct fact){NULL, row})

#define RECORD struct module
static const struct fact module_facts[] = {
    {"name", TEXT(name)},
    {"stage", WORD(phase, facts_phases), .always = true},
    {"probes", FLAG(probes), .always = true},
    {"opt_level", WORD(opt_level, facts_opt_levels)},
    {"pic", KNOWN(pic)},
    {"function_sections", KNOWN(function_sections)},
    {"target", TEXT(target)},
    {"outdated", FLAG(outdated)},
    {"llvm", NUMBER(release, 999)},
    {"priced_by", NUMBER(priced_by, 999)},
    {"rust", FLAG(rust)},
    {"fs_discriminators", KNOWN(fs_discriminators)},
    {"digest", DECIMAL(digest)},
    {"binary", TEXT(binary)},
    {"link_level", WORD(link_level, link_levels)},
    {"options", TEXT(options)},
    {"link_options", TEXT(link_options)},
};
#undef RECORD

#define RECORD struct function
static const struct fact function_facts[] = {
    {"linkage", WORD(linkage, facts_linkages)},
    {"attributes", WORDS(flags, facts_flags)},
    {"elision", WORD(elision, facts_elisions)},
    {"size", NUMBER(size, SIZE_LIMIT)},
    {"parameters", NUMBER(parameters, ARGUMENT_LIMIT)},
    {"bytes", NUMBER(bytes, INT32_MAX)},
    {"small_bytes", NUMBER(small_bytes, INT32_MAX), LIKE(NUMBER(bytes, INT32_MAX))},
    {"has_work", FLAG(has_work), .implied = true},
    {"jump_count", NUMBER(jump_count, SIZE_LIMIT), .implied = true},
    {"stack_bytes", NUMBER(stack_bytes, UINT32_MAX)},
    {"split_bytes", NUMBER(split_bytes, INT32_MAX)},
    {"frame_bytes", NUMBER(frame_bytes, UINT32_MAX)},
    {"late_size", NUMBER(simplified_size, SIZE_LIMIT), LIKE(NUMBER(size, SIZE_LIMIT))},
    {"late_stack_bytes", NUMBER(simplified_stack_bytes, UINT32_MAX), LIKE(NUMBER(stack_bytes, UINT32_MAX))},
    {"attribute_set", TEXT(attribute_set)},
    {"conflicts", TEXT(conflicts)},
    {"signature", TEXT(signature)},
    {"checksum", DECIMAL(checksum)},
    {"debug_name", TEXT(debug_name)},
};
#undef RECORD

#define RECORD struct scope
static const struct fact scope_facts[] = {
    {"name", TEXT(name)},
    {"parent", INDEX(parent)},
    {"offset", SIGNED(place.offset, INT32_MIN, INT32_MAX), .always = true},
    {"discriminator", NUMBER(place.discriminator, UINT32_MAX)},
    {"probe", NUMBER(place.probe, UINT32_MAX)},
    {"file", TEXT(place.file)},
    {"line", NUMBER(place.line, UINT32_MAX)},
    {"column", NUMBER(place.column, UINT32_MAX)},
};
#undef RECORD

#define RECORD struct call_entry
static const struct fact call_facts[] = {
    {"kind", WORD(call.kind, facts_kinds)},
    {"placed", FLAG(call.placed), .usual = true, .implied = true},
    {"offset", SIGNED(call.place.offset, INT32_MIN, INT32_MAX), .always = true},
    {"discriminator", NUMBER(call.place.discriminator, UINT32_MAX)},
    {"probe", NUMBER(call.place.probe, UINT32_MAX)},
    {"file", TEXT(call.place.file)},
    {"line", NUMBER(call.place.line, UINT32_MAX)},
    {"column", NUMBER(call.place.column, UINT32_MAX)},
    {"scope", INDEX(call.scope)},
    {"factor", NUMBER(call.distribution_factor, 127), .usual = 100},
    {"arguments", NUMBER(call.arguments, ARGUMENT_LIMIT)},
    {"signature", TEXT(call.signature)},
    {"block", NUMBER(step.block, NONE - 1)},
    {"variant", NUMBER(step.variant, NONE - 1)},
    {"used", FLAG(call.result_used)},
    {"stray", FLAG(call.place.stray)},
    {"frequency", REAL(call.frequency), .usual = FLOAT_ONE},
    {"musttail", FLAG(call.musttail)},
    {"dropped", FLAG(call.dropped)},
    {"folded", FLAG(call.trivial)},
    {"invoke", FLAG(step.invoke)},
    {"dead_end", FLAG(step.dead_end)},
    {"loops", INDEX(call.loop_depth)},
    {"constants", NUMBER(call.constants, ARGUMENT_LIMIT)},
};
#undef RECORD

/* In JSON, what a variant leaves out comes from variant_estimate(). */
#define RECORD struct variant
static const struct fact variant_facts[] = {
    {"cost", SIGNED(cost, -COST_LIMIT, COST_LIMIT), .always = true},
    {"growth", SIGNED(growth, -SIZE_LIMIT, SIZE_LIMIT), .always = true},
    {"verdict", WORD(verdict, facts_verdicts)},
    {"cause", TEXT(cause)},
    {"late_verdict", WORD(simplified_verdict, facts_verdicts), LIKE(WORD(verdict, facts_verdicts))},
    {"vector_bonus", NUMBER(vector_bonus, 1000)},
    {"late_cost", SIGNED(simplified_cost, -COST_LIMIT, COST_LIMIT),
     LIKE(SIGNED(cost, -COST_LIMIT, COST_LIMIT))},
    {"share", NUMBER(share, 100), .usual = 100},
    {"exit", NUMBER(exit_block, NONE - 1), .always = true},
    {"straight", FLAG(single_block), .always = true},
    {"whole", FLAG(whole), .usual = true, .implied = true},
};
#undef RECORD

const struct fact_table fact_tables[FACT_RECORDS] = {
    [OF_MODULE] = {module_facts, G_N_ELEMENTS(module_facts), "functions"},
    [OF_FUNCTION] = {function_facts, G_N_ELEMENTS(function_facts),
                     "name file refs blocks work jumps scopes calls variants feeds invoked same_as aliasee"},
    [OF_SCOPE] = {scope_facts, G_N_ELEMENTS(scope_facts), ""},
    [OF_CALL] = {call_facts, G_N_ELEMENTS(call_facts), "callee rare cost growth verdict"},
    [OF_VARIANT] = {variant_facts, G_N_ELEMENTS(variant_facts), "calls feeds"},
};

const struct fact *fact_named(enum fact_record kind, const char *key)
{
    const struct fact_table *table = &fact_tables[kind];
    for (const struct fact *fact = table->facts; fact < table->facts + table->count; fact++)
        if (*fact->key == *key && !strcmp(fact->key, key))
            return fact;
    return NULL;
}

void facts_set_usual(enum fact_record kind, void *record)
{
    const struct fact_table *table = &fact_tables[kind];
    for (uint32_t i = 0; i < table->count; i++)
        fact_set(&table->facts[i], record, (union fact_value){table->facts[i].usual});
}

void facts_set_alike(enum fact_record kind, void *record, uint64_t given)
{
    const struct fact_table *table = &fact_tables[kind];
    for (uint32_t i = 0; i < table->count; i++)
        if (table->facts[i].like && !(given >> i & 1))
            fact_set(&table->facts[i], record, fact_get(table->facts[i].like, record));
}

uint64_t facts_unusual(enum fact_record kind, const void *record, const void *usual)
{
    const struct fact_table *table = &fact_tables[kind];
    uint64_t mask = 0;
    for (uint32_t i = 0; i < table->count; i++) {
        const struct fact *fact = &table->facts[i];
        union fact_value expected = fact->like ? fact_get(fact->like, record) : fact_get(fact, usual);
        mask |= (uint64_t)(fact_get(fact, record).number != expected.number) << i;
    }
    return mask;
}

struct scope facts_usual_scope(const char *file)
{
    struct scope scope = {0};
    facts_set_usual(OF_SCOPE, &scope);
    scope.place.file = file;
    return scope;
}

struct call_entry facts_usual_call(const char *file)
{
    struct call_entry entry = {0};
    facts_set_usual(OF_CALL, &entry);
    entry.call.place.file = file;
    return entry;
}
