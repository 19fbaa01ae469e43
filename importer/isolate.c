#include "importer/isolate.h"

#include "importer/source/ir.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>

/* An attribute, since metadata is lost when inlining turns a call into an invoke. */
static const char tag_attribute[] = "inlinesim-call";

struct tag isolate_tag(LLVMValueRef call)
{
    g_autofree char *text = ir_attribute_text(call, tag_attribute);
    if (!text)
        return (struct tag){NONE, VERDICT_BY_COST};
    char *rest = NULL;
    uint32_t index = (uint32_t)strtoul(text, &rest, 10);
    return (struct tag){index, (enum verdict)strtoul(rest, NULL, 10)};
}

static void tag_call(LLVMValueRef call, uint32_t index)
{
    enum verdict forced = VERDICT_BY_COST;
    if (ir_attribute(call, IR_FUNCTION_ATTRIBUTES, "alwaysinline"))
        forced = VERDICT_ALWAYS;
    if (ir_attribute(call, IR_FUNCTION_ATTRIBUTES, "noinline"))
        forced = VERDICT_NEVER;
    g_autofree char *text = g_strdup_printf("%u %u", index, forced);
    ir_set_attribute(call, IR_FUNCTION_ATTRIBUTES, tag_attribute, text);
    ir_remove_attribute(call, "alwaysinline");
    ir_set_attribute(call, IR_FUNCTION_ATTRIBUTES, "noinline", NULL);
}

/* LLVM gives no cost for a function that calls itself, so such calls go to a declaration that stands for it.
 */
static LLVMValueRef add_stand_in(struct unit *unit, uint32_t id)
{
    LLVMValueRef function = unit_value(unit, id);
    LLVMValueRef stand_in = LLVMAddFunction(unit->ir, "inlinesim.self", LLVMGlobalGetValueType(function));
    LLVMSetFunctionCallConv(stand_in, LLVMGetFunctionCallConv(function));
    g_hash_table_insert(unit->index, stand_in, GUINT_TO_POINTER(id + 1));
    return stand_in;
}

static void isolate_function(struct unit *unit, uint32_t id)
{
    LLVMValueRef function = unit_value(unit, id), stand_in = NULL;
    /* External linkage keeps it alive, and leaves the last-call bonus to the simulator's own use counts. */
    LLVMSetLinkage(function, LLVMExternalLinkage);
    LLVMSetComdat(function, NULL);
    LLVMGlobalClearMetadata(function);
    ir_remove_attribute(function, "alwaysinline");
    uint32_t index = 0;
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (call, block) {
            if (!ir_is_call(call))
                continue;
            tag_call(call, index++);
            LLVMSetMetadata(call, LLVMGetMDKindIDInContext(unit->context, "prof", 4),
                            NULL); /* A hot call would be inlined. */
            if (ir_callee(call) == function) {
                stand_in = stand_in ? stand_in : add_stand_in(unit, id);
                LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1, stand_in);
            }
        }
    }
}

void isolate(struct unit *unit)
{
    LLVMStripModuleDebugInfo(unit->ir);
    for (uint32_t f = unit->first; f < unit->program->function_count; f++)
        if (function_defined(&unit->program->functions[f]))
            isolate_function(unit, f);
}

static void release_call(struct unit *unit, LLVMValueRef call)
{
    enum verdict forced = isolate_tag(call).forced;
    uint32_t callee = unit_find(unit, ir_callee(call));
    if (forced == VERDICT_NEVER)
        return;
    ir_remove_attribute(call, "noinline");
    if (forced == VERDICT_ALWAYS ||
        (callee != NONE && unit->program->functions[callee].flags & FUNCTION_ALWAYS_INLINE))
        ir_set_attribute(call, IR_FUNCTION_ATTRIBUTES, "alwaysinline", NULL);
    g_autofree char *threshold = g_strdup_printf("%d", ir_dead_end(call) ? 0 : FOLDING_THRESHOLD);
    ir_set_attribute(call, IR_FUNCTION_ATTRIBUTES, "function-inline-threshold", threshold);
}

void isolate_release_cheap_calls(struct unit *unit)
{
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
            }
        }
    }
}

static void set_flag(LLVMValueRef owner, const char *attribute, bool on)
{
    if (on)
        ir_set_attribute(owner, IR_FUNCTION_ATTRIBUTES, attribute, NULL);
    else
        ir_remove_attribute(owner, attribute);
}

void isolate_open_calls(struct unit *unit, bool open)
{
    for (uint32_t f = unit->first; f < unit->program->function_count; f++) {
        if (!function_defined(&unit->program->functions[f]))
            continue;
        /* A hint lifts the threshold, and at a dead end it is 0: either way the call would be inlined. */
        set_flag(unit_value(unit, f), "inlinehint",
                 !open && unit->program->functions[f].flags & FUNCTION_INLINE_HINT);
        FOR_EACH_BLOCK (block, unit_value(unit, f))
            FOR_EACH_INSTRUCTION (call, block)
                if (ir_is_call(call))
                    set_flag(call, "noinline", !open || ir_dead_end(call));
    }
}
