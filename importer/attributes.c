/*
 * Decides which of a caller's attributes are copied to the wrappers in which calls are priced.
 *
 * Flags such as -fno-builtin-NAME, -mavx2 and -finline-max-stacksize reach the inliner as string attributes.
 * All of those are copied, except a few that vary between functions and that the inliner never compares.
 *
 * Most enum attributes describe only their own function, and copying them would multiply the variants. Which
 * of them the inliner compares differs between releases, so each kind is tried on it when it is first met.
 */
#include "importer/attributes.h"

#include "importer/source/ir.h"
#include "importer/trial.h"

#include <string.h>

static const char *const ignored[] = {"min-legal-vector-width", "sample-profile-suffix-elision-policy",
                                      "frame-pointer", "alloc-family", NULL};

/* These attributes change the cost of a real body, which a trial with empty functions cannot show. */
static bool sets_size_goal(unsigned kind)
{
    return kind == ir_attribute_kind("optsize") || kind == ir_attribute_kind("minsize");
}

static void add_to_kind_one(LLVMValueRef function, uint32_t kind, void *attribute)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    if (kind)
        LLVMAddAttributeAtIndex(function, IR_FUNCTION_ATTRIBUTES,
                                LLVMCreateEnumAttribute(context, LLVMGetEnumAttributeKind(attribute),
                                                        LLVMGetEnumAttributeValue(attribute)));
}

/*
 * Whether the inliner's answer depends on the caller having an attribute, for a callee with it or for one
 * without.
 */
static bool changes_answer(struct unit *unit, LLVMAttributeRef attribute)
{
    g_autofree struct trial_result *results = trial_run(unit, NULL, 2, add_to_kind_one, attribute);
    return !results || results[0].answer != results[2].answer || results[1].answer != results[3].answer;
}

static void learn_kinds(struct unit *unit, LLVMValueRef function)
{
    for (unsigned kind = 1; kind <= LLVMGetLastEnumAttributeKind(); kind++) {
        LLVMAttributeRef attribute = unit->compared[kind] == UNKNOWN
                                         ? LLVMGetEnumAttributeAtIndex(function, IR_FUNCTION_ATTRIBUTES, kind)
                                         : NULL;
        if (attribute && LLVMIsEnumAttribute(attribute))
            unit->compared[kind] =
                sets_size_goal(kind) || changes_answer(unit, attribute) ? KNOWN_YES : KNOWN_NO;
    }
}

/* "name=value", to be freed; NULL if the attribute is not copied. */
static char *text_of(const struct unit *unit, LLVMAttributeRef attribute)
{
    if (LLVMIsEnumAttribute(attribute) && unit->compared[LLVMGetEnumAttributeKind(attribute)] == KNOWN_YES)
        return g_strdup_printf("%u=%" G_GUINT64_FORMAT, LLVMGetEnumAttributeKind(attribute),
                               LLVMGetEnumAttributeValue(attribute));
    if (!LLVMIsStringAttribute(attribute))
        return NULL;
    unsigned name_length = 0, value_length = 0;
    const char *kind = LLVMGetStringAttributeKind(attribute, &name_length);
    const char *value = LLVMGetStringAttributeValue(attribute, &value_length);
    g_autofree char *name = g_strndup(kind, name_length);
    return g_strv_contains(ignored, name)
               ? NULL
               : g_strdup_printf("%s=%.*s", name, (int)value_length, value_length ? value : "");
}

static void for_each_attribute(const struct unit *unit, LLVMValueRef function,
                               void (*visit)(void *, LLVMAttributeRef, const char *), void *data)
{
    unsigned count = LLVMGetAttributeCountAtIndex(function, IR_FUNCTION_ATTRIBUTES);
    g_autofree LLVMAttributeRef *all = g_new(LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(function, IR_FUNCTION_ATTRIBUTES, all);
    for (unsigned i = 0; i < count; i++) {
        g_autofree char *text = text_of(unit, all[i]);
        if (text)
            visit(data, all[i], text);
    }
}

static void add_text(void *data, LLVMAttributeRef attribute G_GNUC_UNUSED, const char *text)
{
    g_string_append_c(g_string_append(data, text), '\n');
}

static const char *name_set(struct unit *unit, LLVMValueRef function)
{
    g_autoptr(GString) text = g_string_new(NULL);
    learn_kinds(unit, function);
    for_each_attribute(unit, function, add_text, text);
    g_autofree char *name = g_strdup_printf("%08x", (uint32_t)name_guid(text->str, text->len));
    return program_text(unit->program, name);
}

void attributes_name_sets(struct unit *unit, const struct source *source)
{
    struct function *functions = unit->program->functions;
    for (uint32_t f = source->first; f < unit->program->function_count; f++)
        if (function_defined(&functions[f]))
            functions[f].attribute_set = name_set(unit, source_value(source, f));
}

static void add_to(void *data, LLVMAttributeRef attribute, const char *text G_GNUC_UNUSED)
{
    LLVMAddAttributeAtIndex(data, IR_FUNCTION_ATTRIBUTES, attribute);
}

void attributes_copy(const struct unit *unit, LLVMValueRef to, LLVMValueRef from)
{
    for_each_attribute(unit, from, add_to, to);
}
