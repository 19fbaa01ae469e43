#include "importer/isolate.h"

#include "importer/earlier.h"
#include "importer/source/ir.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

/* An attribute, since metadata is lost when inlining turns a call into an invoke. */
static const char tag_attribute[] = "inlinesim-call";

struct tag isolate_tag(LLVMValueRef call)
{
    g_autofree char *text = ir_attribute_text(call, tag_attribute);
    if (!text)
        return (struct tag){NONE, NONE, VERDICT_BY_COST};
    char *rest = NULL;
    uint32_t function = (uint32_t)strtoul(text, &rest, 10), index = (uint32_t)strtoul(rest, &rest, 10);
    return (struct tag){function, index, (enum verdict)strtoul(rest, NULL, 10)};
}

static void tag_call(LLVMValueRef call, uint32_t function, uint32_t index)
{
    enum verdict forced = VERDICT_BY_COST;
    if (ir_attribute(call, IR_FUNCTION_ATTRIBUTES, "alwaysinline"))
        forced = VERDICT_ALWAYS;
    if (ir_attribute(call, IR_FUNCTION_ATTRIBUTES, "noinline"))
        forced = VERDICT_NEVER;
    g_autofree char *text = g_strdup_printf("%u %u %u", function, index, forced);
    ir_set_attribute(call, IR_FUNCTION_ATTRIBUTES, tag_attribute, text);
    ir_remove_attribute(call, "alwaysinline");
    ir_set_attribute(call, IR_FUNCTION_ATTRIBUTES, "noinline", NULL);
}

static char *stand_in_name(LLVMValueRef function)
{
    return g_strconcat(ir_name(function), ".self", NULL);
}

/*
 * LLVM gives no cost for a function that calls itself, so such calls go to a declaration that stands for it.
 */
static void hide_self_call(LLVMValueRef function, LLVMValueRef call)
{
    g_autofree char *name = stand_in_name(function);
    LLVMModuleRef ir = LLVMGetGlobalParent(function);
    LLVMValueRef stand_in = LLVMGetNamedFunction(ir, name);
    stand_in = stand_in ? stand_in : LLVMAddFunction(ir, name, LLVMGlobalGetValueType(function));
    LLVMSetFunctionCallConv(stand_in, LLVMGetFunctionCallConv(function));
    LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1, stand_in);
}

/*
 * Undoes hide_self_call(). LLVM has to see recursion when it simplifies, to turn a tail recursion into a
 * loop, and to avoid inlining a function that still calls itself.
 */
static void show_self_calls(LLVMValueRef function)
{
    g_autofree char *name = stand_in_name(function);
    LLVMValueRef stand_in = LLVMGetNamedFunction(LLVMGetGlobalParent(function), name);
    if (stand_in)
        LLVMReplaceAllUsesWith(stand_in, function);
}

static void set_name(LLVMValueRef global, const char *prefix, uint32_t index)
{
    g_autofree char *name = g_strdup_printf("%s%u", prefix, index);
    LLVMSetValueName2(global, name, strlen(name));
    LLVMSetVisibility(global, LLVMHiddenVisibility);
}

static void isolate_function(struct source *source, uint32_t id)
{
    LLVMValueRef function = source_value(source, id);
    uint32_t owner = source->program->functions[id].owner, index = 0;
    /*
     * External linkage keeps it alive, and leaves the last-call bonus to the simulator's own use counts.
     * A copy gives way to its owner when the modules are joined.
     */
    LLVMSetLinkage(function, owner == id ? LLVMExternalLinkage : LLVMLinkOnceODRLinkage);
    set_name(function, BODY_PREFIX, owner);
    LLVMSetComdat(function, NULL);
    LLVMGlobalClearMetadata(function);
    ir_remove_attribute(function, "alwaysinline");
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (call, block) {
            if (owner != id || !ir_is_call(call))
                continue;
            tag_call(call, id, index++);
            /* Profile metadata could make the call hot, and it would then be inlined. */
            LLVMSetMetadata(call, LLVMGetMDKindIDInContext(source->context, "prof", 4), NULL);
            if (ir_callee(call) == function)
                hide_self_call(function, call);
        }
    }
}

/*
 * Renames a defined symbol. Another module may define the same name, and one that only declares it must not
 * see its contents once they are joined.
 */
static void hide_symbol(LLVMValueRef global, uint32_t module)
{
    if (LLVMIsDeclaration(global) || LLVMGetLinkage(global) != LLVMExternalLinkage ||
        g_str_has_prefix(ir_name(global), "llvm."))
        return;
    g_autofree char *prefix = g_strconcat(ir_name(global), ".inlinesim.", NULL);
    set_name(global, prefix, module);
}

/* Modules that disagree on a flag, such as the kind of LTO, are joined all the same. */
static void relax_flags(LLVMModuleRef ir)
{
    static const char list[] = "llvm.module.flags";
    enum { BEHAVIOUR_ERROR = 1, BEHAVIOUR_WARNING = 2 };
    unsigned count = LLVMGetNamedMetadataNumOperands(ir, list);
    g_autofree LLVMValueRef *flags = g_new(LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(ir, list, flags);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef behaviour = LLVMGetOperand(flags[i], 0);
        if (LLVMConstIntGetZExtValue(behaviour) == BEHAVIOUR_ERROR)
            LLVMReplaceMDNodeOperandWith(
                flags[i], 0,
                LLVMValueAsMetadata(LLVMConstInt(LLVMTypeOf(behaviour), BEHAVIOUR_WARNING, false)));
    }
}

void isolate(struct source *source)
{
    uint32_t module = source->program->module_count - 1;
    LLVMStripModuleDebugInfo(source->ir);
    source->program->modules[module].digest = earlier_digest(source->ir);
    LLVMSetModuleInlineAsm2(source->ir, "", 0);
    relax_flags(source->ir);
    FOR_EACH_ALIAS (alias, source->ir) {
        /* GlobalOpt does this between the two inliners. */
        if (ir_aliasee(alias))
            LLVMReplaceAllUsesWith(alias, ir_aliasee(alias));
        LLVMSetLinkage(alias, LLVMExternalLinkage);
        hide_symbol(alias, module);
    }
    for (LLVMValueRef data = LLVMGetFirstGlobal(source->ir); data; data = LLVMGetNextGlobal(data))
        hide_symbol(data, module);
    for (LLVMValueRef chooser = LLVMGetFirstGlobalIFunc(source->ir); chooser;
         chooser = LLVMGetNextGlobalIFunc(chooser))
        hide_symbol(chooser, module);
    for (uint32_t f = source->first; f < source->program->function_count; f++)
        if (function_defined(&source->program->functions[f]))
            isolate_function(source, f);
}

static void release_call(struct unit *unit, LLVMValueRef call)
{
    enum verdict forced = isolate_tag(call).forced;
    uint32_t callee = ir_callee(call) ? unit_find(unit, ir_name(ir_callee(call))) : NONE;
    if (forced == VERDICT_NEVER ||
        (callee != NONE && unit->program->functions[callee].stack_bytes >= TRIVIAL_STACK_BYTES))
        return;
    ir_remove_attribute(call, "noinline");
    if (forced == VERDICT_ALWAYS ||
        (callee != NONE && unit->program->functions[callee].flags & FUNCTION_ALWAYS_INLINE))
        ir_set_attribute(call, IR_FUNCTION_ATTRIBUTES, "alwaysinline", NULL);
    g_autofree char *threshold = g_strdup_printf("%d", ir_dead_end(call) ? 0 : TRIVIAL_THRESHOLD);
    ir_set_attribute(call, IR_FUNCTION_ATTRIBUTES, "function-inline-threshold", threshold);
}

void isolate_release_cheap_calls(struct unit *unit)
{
    FOR_EACH_BODY (f, unit)
        show_self_calls(unit_body(unit, f));
    FOR_EACH_FUNCTION (function, unit->ir)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (call, block)
                if (ir_is_call(call))
                    release_call(unit, call);
}

void isolate_hold_calls(struct unit *unit)
{
    FOR_EACH_FUNCTION (function, unit->ir) {
        ir_remove_attribute(function, "inlinehint");
        FOR_EACH_BLOCK (block, function) {
            FOR_EACH_INSTRUCTION (call, block) {
                if (!ir_is_call(call))
                    continue;
                ir_remove_attribute(call, "alwaysinline");
                ir_set_attribute(call, IR_FUNCTION_ATTRIBUTES, "noinline", NULL);
                if (ir_callee(call) == function &&
                    isolate_tag(call).function == unit_find(unit, ir_name(function)))
                    hide_self_call(function, call);
            }
        }
    }
}
