#include "importer/source/passes.h"

#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

/* Costs depend on the target: without its machine, up to a fifth of them change. */
bool passes_make_machine(LLVMModuleRef ir, enum opt_level level, LLVMTargetMachineRef *machine,
                         const char *path, struct error *err)
{
    static const char pic[] = "PIC Level";
    const char *triple = LLVMGetTarget(ir);
    if (!*triple)
        return true;
    LLVMTargetRef target = NULL;
    char *message = NULL;
    if (LLVMGetTargetFromTriple(triple, &target, &message)) {
        error_format(err, path, 0, "%s", message);
        LLVMDisposeMessage(message);
        return false;
    }
    LLVMRelocMode relocation = LLVMGetModuleFlag(ir, pic, strlen(pic)) ? LLVMRelocPIC : LLVMRelocStatic;
    *machine = LLVMCreateTargetMachine(target, triple, "", "",
                                       level == OPT_O3 ? LLVMCodeGenLevelAggressive : LLVMCodeGenLevelDefault,
                                       relocation, LLVMCodeModelDefault);
    if (!*LLVMGetDataLayoutStr(ir)) {
        LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(*machine);
        LLVMSetModuleDataLayout(ir, layout);
        LLVMDisposeTargetData(layout);
    }
    return true;
}

bool passes_run(LLVMModuleRef ir, const char *passes, LLVMTargetMachineRef machine, const char *path,
                struct error *err)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetSLPVectorization(options, true); /* as clang has it at -O2 */
    LLVMErrorRef failure = LLVMRunPasses(ir, passes, machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (!failure)
        return true;
    char *message = LLVMGetErrorMessage(failure);
    error_format(err, path, 0, "LLVM could not run %s: %s", passes, message);
    LLVMDisposeErrorMessage(message);
    return false;
}
