#include "importer/trial.h"

#include "callgraph/program/remarks.h"
#include "importer/isolate.h"
#include "importer/source/ir.h"

#include <string.h>

#define CALLER "caller"
#define CALLEE "callee"

struct trial {
    uint32_t kinds;
    trial_setup *set_up;
    void *data;
    struct trial_result *results;
};

static LLVMValueRef add_function(const struct trial *trial, LLVMModuleRef ir, LLVMBuilderRef builder,
                                 const char *role, uint32_t kind)
{
    LLVMContextRef context = LLVMGetModuleContext(ir);
    g_autofree char *name = g_strdup_printf("%s%u", role, kind);
    LLVMValueRef function =
        LLVMAddFunction(ir, name, LLVMFunctionType(LLVMVoidTypeInContext(context), NULL, 0, false));
    trial->set_up(function, kind, trial->data);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, function, ""));
    return function;
}

static void add_calls(const struct trial *trial, LLVMModuleRef ir)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(ir));
    g_autofree LLVMValueRef *callees = g_new(LLVMValueRef, trial->kinds);
    for (uint32_t i = 0; i < trial->kinds; i++) {
        callees[i] = add_function(trial, ir, builder, CALLEE, i);
        LLVMBuildRetVoid(builder);
    }
    for (uint32_t caller = 0; caller < trial->kinds; caller++) {
        add_function(trial, ir, builder, CALLER, caller);
        for (uint32_t i = 0; i < trial->kinds; i++)
            LLVMBuildCall2(builder, LLVMGlobalGetValueType(callees[i]), callees[i], NULL, 0, "");
        LLVMBuildRetVoid(builder);
    }
    LLVMDisposeBuilder(builder);
}

static void read_remark(void *data, const char *text)
{
    struct trial *trial = data;
    struct refusal refusal;
    if (!refusal_parse(text, &refusal))
        return;
    size_t caller = strtoul(refusal.caller + strlen(CALLER), NULL, 10);
    size_t callee = strtoul(refusal.callee + strlen(CALLEE), NULL, 10);
    trial->results[(caller * trial->kinds) + callee] =
        (struct trial_result){refusal.cause ? TRIAL_NEVER : TRIAL_PRICED, refusal.cost, refusal.threshold};
}

struct trial_result *trial_run(struct unit *unit, LLVMModuleRef like, uint32_t kinds, trial_setup *set_up,
                               void *data)
{
    g_autofree struct trial_result *results = g_new0(struct trial_result, ((size_t)kinds * kinds) + 1);
    struct trial trial = {kinds, set_up, data, results};
    LLVMModuleRef ir = LLVMModuleCreateWithNameInContext("", unit->context);
    if (like) {
        LLVMSetTarget(ir, LLVMGetTarget(like));
        LLVMSetDataLayout(ir, LLVMGetDataLayoutStr(like));
    }
    add_calls(&trial, ir);
    unit->on_remark = read_remark;
    unit->remark_data = &trial;
    bool ok = unit_run_passes(unit, ir, "cgscc(inline)");
    unit->on_remark = NULL;
    unit->remark_data = NULL;
    LLVMDisposeModule(ir);
    return ok ? g_steal_pointer(&results) : NULL;
}

static void forbid_kind_one(LLVMValueRef function, uint32_t kind, void *data G_GNUC_UNUSED)
{
    if (kind)
        ir_set_attribute(function, IR_FUNCTION_ATTRIBUTES, "noinline", NULL);
}

bool trial_check_llvm(struct unit *unit)
{
    g_autofree struct trial_result *results = trial_run(unit, NULL, 2, forbid_kind_one, NULL);
    if (!results)
        return false;
    /* An empty function costs nothing, saves the call, and gets half the threshold for having no branch. */
    bool priced = results[0].answer == TRIAL_PRICED && results[0].cost == -call_cost(0) &&
                  results[0].threshold == PRICING_THRESHOLD * 3 / 2;
    return (priced && results[1].answer == TRIAL_NEVER) ||
           error_set(
               unit->err,
               "LLVM %u does not price a known call as expected, so no price from it can be trusted; this "
               "release needs a newer inlinesim",
               ir_llvm_release());
}
