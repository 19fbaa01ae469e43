/* Opens an IR file with a target machine for it, and runs LLVM's passes. */
#include "importer/unit.h"

#include "callgraph/support/file.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Transforms/PassBuilder.h>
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

static bool parse(struct unit *unit)
{
    g_autoptr(GBytes) bytes = file_read(unit->path, unit->err);
    if (!bytes)
        return false;
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (!size)
        return error_at(unit->err, unit->path, 0, "the file is empty");
    size_t mark = file_mark_length(data, size);
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRangeCopy(data + mark, size - mark, unit->path);
    char *message = NULL;
    if (!LLVMParseIRInContext(unit->context, buffer, &unit->ir, &message))
        return true;
    error_format(unit->err, NULL, 0,
                 "%.*s\nLLVM 19 cannot read this as IR. If a newer LLVM wrote it, dump the IR with clang-19: "
                 "a profile made for the newer compiler still applies.",
                 (int)MIN(strcspn(message, "\n"), 1000), message);
    LLVMDisposeMessage(message);
    return false;
}

static bool verify(struct unit *unit)
{
    char *message = NULL;
    bool broken = LLVMVerifyModule(unit->ir, LLVMReturnStatusAction, &message);
    if (broken)
        error_format(unit->err, unit->path, 0, "the IR is not valid: %.*s", (int)strcspn(message, "\n"),
                     message);
    LLVMDisposeMessage(message);
    return !broken;
}

/* Costs depend on the target: without its machine, up to a fifth of them change. */
static bool make_machine(struct unit *unit)
{
    static const char pic[] = "PIC Level";
    const char *triple = LLVMGetTarget(unit->ir);
    if (!*triple)
        return true;
    LLVMTargetRef target = NULL;
    char *message = NULL;
    if (LLVMGetTargetFromTriple(triple, &target, &message)) {
        error_format(unit->err, unit->path, 0, "%s", message);
        LLVMDisposeMessage(message);
        return false;
    }
    LLVMRelocMode relocation = LLVMGetModuleFlag(unit->ir, pic, strlen(pic)) ? LLVMRelocPIC : LLVMRelocStatic;
    unit->machine = LLVMCreateTargetMachine(target, triple, "", "", LLVMCodeGenLevelDefault, relocation,
                                            LLVMCodeModelDefault);
    if (!*LLVMGetDataLayoutStr(unit->ir)) {
        LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(unit->machine);
        LLVMSetModuleDataLayout(unit->ir, layout);
        LLVMDisposeTargetData(layout);
    }
    return true;
}

bool unit_open(struct unit *unit)
{
    unit->context = LLVMContextCreate();
    unit->values = g_ptr_array_new();
    unit->index = g_hash_table_new(NULL, NULL);
    LLVMContextSetDiagnosticHandler(unit->context, on_diagnostic, unit);
    return parse(unit) && verify(unit) && make_machine(unit);
}

void unit_close(struct unit *unit)
{
    if (unit->machine)
        LLVMDisposeTargetMachine(unit->machine);
    LLVMContextDispose(unit->context);
    g_ptr_array_unref(unit->values);
    g_hash_table_unref(unit->index);
}

bool unit_run_passes(struct unit *unit, LLVMModuleRef ir, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetSLPVectorization(options, true); /* as clang has it at -O2 */
    LLVMErrorRef failure = LLVMRunPasses(ir, passes, unit->machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (!failure)
        return !unit->failed;
    char *message = LLVMGetErrorMessage(failure);
    error_format(unit->err, unit->path, 0, "LLVM could not run %s: %s", passes, message);
    LLVMDisposeErrorMessage(message);
    return false;
}
