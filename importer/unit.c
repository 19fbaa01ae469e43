/* Joins the modules, gives them a target machine, and runs LLVM's passes. */
#include "importer/unit.h"

#include "importer/source/ir.h"
#include "importer/source/passes.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Linker.h>
#include <string.h>

static void on_diagnostic(LLVMDiagnosticInfoRef info, void *data)
{
    struct unit *unit = data;
    bool error = LLVMGetDiagInfoSeverity(info) == LLVMDSError;
    if (!error && !unit->on_remark)
        return;
    char *text = LLVMGetDiagInfoDescription(info);
    if (error) {
        error_format(unit->err, unit->path, 0, "%s", text);
        unit->failed = true;
    } else {
        unit->on_remark(unit->remark_data, text);
    }
    LLVMDisposeMessage(text);
}

/* Some sources that have been joined. */
struct part {
    LLVMModuleRef ir;
    uint32_t sources;
};

void unit_open(struct unit *unit)
{
    unit->parts = array_new(PartArray);
    unit->context = LLVMContextCreate();
    unit->bodies = g_ptr_array_new();
    unit->declarations = g_hash_table_new(g_str_hash, g_str_equal);
    unit->compared = g_new0(enum known, LLVMGetLastEnumAttributeKind() + 1);
    LLVMContextSetDiagnosticHandler(unit->context, on_diagnostic, unit);
}

/*
 * LLVM's linker walks the whole destination module for each module that it adds, so adding them one by one
 * would be quadratic. As in a merge sort, only parts of similar size are joined, until `all` is set.
 */
static bool join_parts(struct unit *unit, bool all)
{
    while (unit->parts->len > 1) {
        struct part *before = &unit->parts->at[unit->parts->len - 2];
        if (!all && before[0].sources > before[1].sources)
            break;
        struct part last = array_pop(unit->parts);
        before->sources += last.sources;
        if (LLVMLinkModules2(before->ir, last.ir))
            return false;
    }
    return true;
}

bool unit_add(struct unit *unit, struct source *source)
{
    unit->path = source->path;
    if (unit->ir && !ir_same_processor(unit->ir, source->ir))
        return error_at(unit->err, source->path, 0,
                        "it is for %s, and the files before it are for %s; give the files of one binary",
                        LLVMGetTarget(source->ir), LLVMGetTarget(unit->ir));
    /* Only bitcode carries a module into another context. */
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(source->ir);
    LLVMModuleRef part = NULL;
    bool ok = !LLVMParseBitcodeInContext2(unit->context, bitcode, &part);
    LLVMDisposeMemoryBuffer(bitcode);
    if (!ok)
        return false;
    array_push(unit->parts, (struct part){part, 1});
    unit->ir = unit->parts->at[0].ir;
    return join_parts(unit, false);
}

uint32_t unit_find(const struct unit *unit, const char *name)
{
    if (g_str_has_prefix(name, BODY_PREFIX))
        return (uint32_t)strtoul(name + strlen(BODY_PREFIX), NULL, 10);
    return GPOINTER_TO_UINT(g_hash_table_lookup(unit->declarations, name)) - 1;
}

uint32_t unit_find_whole(const struct unit *unit, const char *name)
{
    size_t length = strlen(BODY_PREFIX);
    bool is_part = !strncmp(name, BODY_PREFIX, length) && strchr(name + length, '.');
    return is_part ? NONE : unit_find(unit, name);
}

enum opt_level unit_level(const struct program *program)
{
    for (uint32_t m = 0; m < program->module_count; m++)
        if (program->modules[m].opt_level == OPT_O3)
            return OPT_O3;
    return OPT_O2;
}

bool unit_finish(struct unit *unit, GHashTable *owners)
{
    struct program *program = unit->program;
    if (!join_parts(unit, true))
        return false;
    for (uint32_t f = program->function_count; f-- > 0;) {
        struct function *function = &program->functions[f];
        uint32_t owner = GPOINTER_TO_UINT(g_hash_table_lookup(owners, function->name));
        if (function->linkage != LINKAGE_DECLARED || function->flags & FUNCTION_VARIABLE)
            continue;
        g_hash_table_insert(unit->declarations, (char *)function->name, GUINT_TO_POINTER(f + 1));
        function->owner = owner ? program->functions[owner - 1].owner : f;
    }
    g_ptr_array_set_size(unit->bodies, (gint)program->function_count);
    FOR_EACH_FUNCTION (function, unit->ir)
        if (!LLVMIsDeclaration(function) && g_str_has_prefix(ir_name(function), BODY_PREFIX))
            unit->bodies->pdata[unit_find(unit, ir_name(function))] = function;
    unit->level = unit_level(program);
    return passes_make_machine(unit->ir, unit->level, &unit->machine, unit->path, unit->err);
}

void unit_close(struct unit *unit)
{
    if (unit->machine)
        LLVMDisposeTargetMachine(unit->machine);
    LLVMContextDispose(unit->context);
    array_unref(unit->parts);
    g_free(unit->compared);
    g_ptr_array_unref(unit->bodies);
    g_hash_table_unref(unit->declarations);
}

bool unit_run_passes(struct unit *unit, LLVMModuleRef ir, const char *passes)
{
    return passes_run(ir, passes, unit->machine, unit->path, unit->err) && !unit->failed;
}
