/*
 * Finds the calls that LLVM takes for cold without a profile: those whose block it expects to run less
 * than once in fifty entries. The C API has no block frequencies, but such a call gets a threshold of
 * its own, which its remark shows. A function's remarks come in the order of its calls.
 */
#include "importer/isolate.h"
#include "importer/source/ir.h"

#include <string.h>

struct reading {
    struct unit *unit;
    uint32_t *next_call; /* for each function of the module */
};

static bool gets_remark(const struct program *program, uint32_t caller, const struct step *step)
{
    return step->callee != NONE && step->callee != caller &&
           function_defined(&program->functions[step->callee]);
}

static void read_remark(void *data, const char *text)
{
    static const char into[] = "' not inlined into '";
    struct reading *reading = data;
    struct unit *unit = reading->unit;
    const char *start = strstr(text, into), *end = start ? strstr(start, "' because ") : NULL;
    if (!end)
        return;
    g_autofree char *name = g_strndup(start + strlen(into), (size_t)(end - start) - strlen(into));
    uint32_t id = unit_find(unit, LLVMGetNamedFunction(unit->ir, name));
    if (id == NONE)
        return;
    struct function *function = &unit->program->functions[id];
    uint32_t *call = &reading->next_call[id - unit->first];
    while (*call < function->call_count && !gets_remark(unit->program, id, &function->body[*call]))
        ++*call;
    if (*call < function->call_count)
        function->calls[(*call)++].rare = strstr(end, "threshold=" G_STRINGIFY(RARE_THRESHOLD) ")");
}

bool unit_find_rare_calls(struct unit *unit)
{
    g_autofree uint32_t *next_call = g_new0(uint32_t, unit->values->len);
    unit->on_remark = read_remark;
    unit->remark_data = &(struct reading){unit, next_call};
    isolate_open_calls(unit, true);
    bool ok = unit_run_passes(unit, unit->ir, "cgscc(inline)");
    isolate_open_calls(unit, false);
    unit->on_remark = NULL;
    return ok;
}
