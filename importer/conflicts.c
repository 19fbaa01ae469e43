/*
 * A variant is priced for its caller's attributes, but a promoted call may bring any function into any other.
 * So LLVM is shown an empty function with each set of attributes, called from one with each other set.
 */
#include "importer/attributes.h"
#include "importer/trial.h"

struct examples {
    struct unit *unit;
    GPtrArray *functions; /* one with each set */
};

static void copy_example_attributes(LLVMValueRef function, uint32_t kind, void *data)
{
    const struct examples *examples = data;
    attributes_copy(examples->unit, function, examples->functions->pdata[kind]);
}

/* The names of the attribute sets that cannot inline a callee with this set, or NULL if all can. */
static const char *list_refusers(struct program *program, const GPtrArray *sets,
                                 const struct trial_result *results, guint callee)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint caller = 0; caller < sets->len; caller++)
        if (results[((size_t)caller * sets->len) + callee].answer == TRIAL_NEVER)
            g_string_append_printf(list, "%s%s", list->len ? " " : "", (const char *)sets->pdata[caller]);
    return list->len ? program_text(program, list->str) : NULL;
}

bool unit_find_conflicts(struct unit *unit)
{
    struct function *functions = unit->program->functions;
    g_autoptr(GPtrArray) sets = g_ptr_array_new();
    g_autoptr(GPtrArray) examples = g_ptr_array_new();
    FOR_EACH_BODY (f, unit) {
        if (g_ptr_array_find(sets, functions[f].attribute_set, NULL))
            continue;
        g_ptr_array_add(sets, (char *)functions[f].attribute_set);
        g_ptr_array_add(examples, unit_body(unit, f));
    }
    g_autofree struct trial_result *results =
        trial_run(unit, unit->ir, sets->len, copy_example_attributes, &(struct examples){unit, examples});
    if (!results)
        return false;
    FOR_EACH_BODY (f, unit) {
        guint set = 0;
        g_ptr_array_find(sets, functions[f].attribute_set, &set);
        functions[f].conflicts = list_refusers(unit->program, sets, results, set);
    }
    return true;
}
