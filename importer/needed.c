/*
 * When only some functions have to be measured again, the other bodies can be dropped, except those that they
 * call or could come to call. GlobalOpt looks at every use of a static variable, so if such a variable is
 * needed, all its users are too.
 */
#include "importer/source/ir.h"
#include "importer/unit.h"

struct reach {
    GHashTable *needed, *uses;
    GPtrArray *pending;
};

static void need(struct reach *reach, LLVMValueRef value)
{
    if (value && LLVMIsAConstant(value) && !LLVMIsAConstantInt(value) &&
        g_hash_table_add(reach->needed, value))
        g_ptr_array_add(reach->pending, value);
}

static void need_operands(struct reach *reach, LLVMValueRef user)
{
    for (int i = 0; i < LLVMGetNumOperands(user); i++)
        need(reach, LLVMGetOperand(user, (unsigned)i));
}

static void need_users(struct reach *reach, LLVMValueRef variable)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (g_ptr_array_add(values, variable); values->len;) {
        LLVMValueRef value = g_ptr_array_steal_index(values, values->len - 1);
        for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
            LLVMValueRef user = LLVMGetUser(use);
            if (LLVMIsAInstruction(user))
                need(reach, LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)));
            else if (LLVMIsAConstantExpr(user))
                g_ptr_array_add(values, user);
        }
    }
}

static void follow_function(struct reach *reach, LLVMValueRef function)
{
    const GPtrArray *uses = g_hash_table_lookup(reach->uses, function);
    for (guint i = 0; uses && i < uses->len; i++)
        need(reach, uses->pdata[i]);
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            need_operands(reach, instruction);
}

static void follow(struct reach *reach, LLVMValueRef value)
{
    if (LLVMIsAFunction(value))
        follow_function(reach, value);
    if (!LLVMIsAGlobalVariable(value) || LLVMIsGlobalConstant(value)) {
        need_operands(reach, value);
    } else if (LLVMGetLinkage(value) == LLVMInternalLinkage || LLVMGetLinkage(value) == LLVMPrivateLinkage) {
        need_operands(reach, value);
        need_users(reach, value);
    }
}

bool unit_drop_needless_bodies(struct unit *unit, const bool *known, GHashTable *uses)
{
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    struct reach reach = {needed, uses, pending};
    FOR_EACH_BODY (f, unit)
        if (!known[f])
            need(&reach, unit_body(unit, f));
    /* An ifunc's resolver must have a body. */
    for (LLVMValueRef chooser = LLVMGetFirstGlobalIFunc(unit->ir); chooser;
         chooser = LLVMGetNextGlobalIFunc(chooser))
        need(&reach, chooser);
    while (pending->len)
        follow(&reach, g_ptr_array_steal_index(pending, pending->len - 1));
    FOR_EACH_ALIAS (alias, unit->ir)
        if (!g_hash_table_contains(needed, alias))
            ir_dissolve_alias(alias);
    FOR_EACH_BODY (f, unit)
        if (!g_hash_table_contains(needed, unit_body(unit, f)))
            LLVMSetLinkage(g_steal_pointer(&unit->bodies->pdata[f]), LLVMAvailableExternallyLinkage);
    return unit_run_passes(unit, unit->ir, "elim-avail-extern,globaldce");
}
