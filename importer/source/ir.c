#include "importer/source/ir.h"

#include <llvm-c/Target.h>
#include <string.h>

uint32_t ir_llvm_release(void)
{
    unsigned release = 0;
    LLVMGetVersion(&release, NULL, NULL);
    return release;
}

const char *ir_name(LLVMValueRef value)
{
    size_t length = 0;
    return LLVMGetValueName2(value, &length);
}

bool ir_same_processor(LLVMModuleRef a, LLVMModuleRef b)
{
    return strncmp(LLVMGetTarget(a), LLVMGetTarget(b), strcspn(LLVMGetTarget(a), "-") + 1) == 0;
}

unsigned ir_attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef ir_attribute(LLVMValueRef owner, LLVMAttributeIndex index, const char *name)
{
    unsigned kind = ir_attribute_kind(name), length = (unsigned)strlen(name);
    if (LLVMIsAFunction(owner))
        return kind ? LLVMGetEnumAttributeAtIndex(owner, index, kind)
                    : LLVMGetStringAttributeAtIndex(owner, index, name, length);
    return kind ? LLVMGetCallSiteEnumAttribute(owner, index, kind)
                : LLVMGetCallSiteStringAttribute(owner, index, name, length);
}

char *ir_attribute_text(LLVMValueRef owner, const char *name)
{
    LLVMAttributeRef attribute = ir_attribute(owner, IR_FUNCTION_ATTRIBUTES, name);
    if (!attribute)
        return NULL;
    unsigned length = 0;
    const char *text = LLVMGetStringAttributeValue(attribute, &length);
    return g_strndup(length ? text : "", length);
}

void ir_set_attribute(LLVMValueRef owner, LLVMAttributeIndex index, const char *name, const char *text)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(owner));
    LLVMAttributeRef attribute =
        text ? LLVMCreateStringAttribute(context, name, (unsigned)strlen(name), text, (unsigned)strlen(text))
             : LLVMCreateEnumAttribute(context, ir_attribute_kind(name), 0);
    if (LLVMIsAFunction(owner))
        LLVMAddAttributeAtIndex(owner, index, attribute);
    else
        LLVMAddCallSiteAttribute(owner, index, attribute);
}

void ir_remove_attribute(LLVMValueRef owner, const char *name)
{
    if (LLVMIsAFunction(owner))
        LLVMRemoveEnumAttributeAtIndex(owner, IR_FUNCTION_ATTRIBUTES, ir_attribute_kind(name));
    else
        LLVMRemoveCallSiteEnumAttribute(owner, IR_FUNCTION_ATTRIBUTES, ir_attribute_kind(name));
}

static bool calls_intrinsic(LLVMValueRef instruction, const char *prefix)
{
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    return LLVMIsAFunction(callee) && g_str_has_prefix(ir_name(callee), prefix);
}

bool ir_is_call(LLVMValueRef instruction)
{
    return (LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction)) &&
           !calls_intrinsic(instruction, "llvm.");
}

/*
 * LLVM 23 splits the branch in two and deprecates its test, so this rules out the other ways to leave a
 * block.
 */
bool ir_is_branch(LLVMValueRef instruction)
{
    return LLVMIsATerminatorInst(instruction) && LLVMGetNumSuccessors(instruction) &&
           !LLVMIsASwitchInst(instruction) && !LLVMIsAInvokeInst(instruction) &&
           !LLVMIsAIndirectBrInst(instruction) && !LLVMIsACallBrInst(instruction);
}

bool ir_is_probe(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) && calls_intrinsic(instruction, "llvm.pseudoprobe");
}

LLVMValueRef ir_callee(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    return callee && LLVMGlobalGetValueType(callee) == LLVMGetCalledFunctionType(call) ? callee : NULL;
}

LLVMValueRef ir_aliasee(LLVMValueRef value)
{
    if (!LLVMIsAGlobalAlias(value) || LLVMGetLinkage(value) == LLVMWeakAnyLinkage ||
        LLVMGetLinkage(value) == LLVMLinkOnceAnyLinkage)
        return NULL;
    return LLVMIsAFunction(LLVMAliasGetAliasee(value));
}

LLVMValueRef ir_direct_target(LLVMValueRef call)
{
    LLVMValueRef target = LLVMGetCalledValue(call), aliasee = ir_aliasee(target);
    return aliasee && LLVMGlobalGetValueType(aliasee) == LLVMGetCalledFunctionType(call) ? target
                                                                                         : ir_callee(call);
}

bool ir_dead_end(LLVMValueRef call)
{
    LLVMBasicBlockRef block =
        LLVMIsAInvokeInst(call) ? LLVMGetNormalDest(call) : LLVMGetInstructionParent(call);
    return LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(block));
}

JumpArray *ir_jumps(LLVMValueRef function, bool likely)
{
    JumpArray *jumps = array_new(JumpArray);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    FOR_EACH_BLOCK (block, function)
        g_hash_table_insert(numbers, block, GUINT_TO_POINTER(g_hash_table_size(numbers)));
    uint32_t from = 0;
    FOR_EACH_BLOCK (block, function) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
            LLVMBasicBlockRef to = LLVMGetSuccessor(end, i);
            bool unlikely =
                LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(to)) || (i && LLVMIsAInvokeInst(end));
            if (!likely || !unlikely)
                array_push(jumps, (struct jump){from, GPOINTER_TO_UINT(g_hash_table_lookup(numbers, to))});
        }
        from++;
    }
    return jumps;
}

uint32_t ir_block_size(LLVMBasicBlockRef block)
{
    uint32_t size = 0;
    FOR_EACH_INSTRUCTION (instruction, block)
        size += !ir_is_probe(instruction) && !LLVMIsADbgInfoIntrinsic(instruction);
    return size;
}

uint32_t ir_function_size(LLVMValueRef function)
{
    uint32_t size = 0;
    FOR_EACH_BLOCK (block, function)
        size += ir_block_size(block);
    return size;
}

uint64_t ir_stack_bytes(LLVMValueRef function)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));
    uint64_t bytes = 0;
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (slot, block) {
            LLVMValueRef count = LLVMIsAAllocaInst(slot) ? LLVMIsAConstantInt(LLVMGetOperand(slot, 0)) : NULL;
            if (count)
                bytes +=
                    LLVMABISizeOfType(layout, LLVMGetAllocatedType(slot)) * LLVMConstIntGetZExtValue(count);
        }
    }
    return bytes;
}

void ir_dissolve_alias(LLVMValueRef alias)
{
    LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
    LLVMSetLinkage(alias, LLVMInternalLinkage);
}
