/* Tells from the IR itself where in the pipeline it was taken, and refuses what the loader never sees. */
#include "importer/source/ir.h"
#include "importer/unit.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#define HOW_TO_DUMP                                                                                          \
    "\nTo get the IR as the sample loader receives it, add this to the build that uses the profile, "        \
    "and give DIR as the program:\n"                                                                         \
    "  -O2 -gline-tables-only -fprofile-sample-use=PROFILE "                                                 \
    "-mllvm -print-before=sample-profile -mllvm -ir-dump-directory=DIR"

struct signs {
    uint32_t defined, profiled, with_debug_info, with_parameters, unpromoted;
    bool optimised;
};

/* The front end keeps each parameter in a stack slot, and SROA removes those before the loader. */
static bool parameter_in_plain_slot(LLVMValueRef function)
{
    LLVMUseRef use = LLVMGetFirstUse(LLVMGetLastParam(function));
    LLVMValueRef store = use ? LLVMIsAStoreInst(LLVMGetUser(use)) : NULL;
    LLVMValueRef slot = store ? LLVMIsAAllocaInst(LLVMGetOperand(store, 1)) : NULL;
    if (!slot)
        return false;
    for (use = LLVMGetFirstUse(slot); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        bool access = LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != slot);
        if (!access || LLVMGetVolatile(user))
            return false;
    }
    return true;
}

static struct signs read_signs(LLVMModuleRef ir)
{
    struct signs signs = {0};
    FOR_EACH_FUNCTION (function, ir) {
        /* Only GlobalOpt sets this, and it runs after the loader. */
        signs.optimised |= LLVMGetUnnamedAddress(function) == LLVMLocalUnnamedAddr;
        if (LLVMIsDeclaration(function))
            continue;
        signs.defined++;
        signs.profiled += ir_attribute(function, IR_FUNCTION_ATTRIBUTES, "use-sample-profile") != NULL;
        signs.with_debug_info += LLVMGetSubprogram(function) != NULL;
        if (LLVMCountParams(function) && !ir_attribute(function, IR_FUNCTION_ATTRIBUTES, "optnone")) {
            signs.with_parameters++;
            signs.unpromoted += parameter_in_plain_slot(function);
        }
    }
    return signs;
}

static LLVMMetadataRef module_flag(LLVMModuleRef ir, const char *name)
{
    return LLVMGetModuleFlag(ir, name, strlen(name));
}

bool unit_stage(struct unit *unit, enum module_stage *stage)
{
    struct signs signs = read_signs(unit->ir);
    bool lto = module_flag(unit->ir, "EnableSplitLTOUnit");
    bool thin = lto && !module_flag(unit->ir, "ThinLTO"); /* Full LTO sets this flag, to 0. */
    /* The compile step's loader leaves a summary, even in a module that holds only data. */
    if (lto && (signs.optimised || module_flag(unit->ir, "ProfileSummary")))
        *stage = STAGE_LINK;
    else
        *stage = thin ? STAGE_THIN_PRELINK : STAGE_COMPILE;

    const char *fault = NULL;
    if (signs.unpromoted > signs.with_parameters / 2)
        fault = "this IR is from before LLVM's first clean-up passes, which is too early";
    else if (signs.optimised && !lto && (module_flag(unit->ir, "ProfileSummary") || !signs.profiled))
        fault = "this IR is already optimised, which is too late";
    else if (signs.defined && !signs.profiled)
        fault = "this IR was compiled without -fprofile-sample-use, so LLVM would apply no profile to it";
    else if (signs.defined && !signs.with_debug_info)
        fault = "this IR has no line tables, so no profile can match it";
    return !fault || error_at(unit->err, unit->path, 0, "%s." HOW_TO_DUMP, fault);
}
