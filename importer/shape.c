#include "importer/shape.h"

#include "importer/attributes.h"
#include "importer/source/ir.h"

/* The size of a wrapper's stack objects, and the distance between two pointers into one object. */
enum { OBJECT_BYTES = 4096, FIELD_BYTES = 8 };

size_t shape_size(const struct shape *shape)
{
    return sizeof *shape + (shape->argument_count * sizeof(struct argument));
}

static struct shape *shape_new(uint32_t callee, LLVMValueRef caller, bool invoke, uint32_t argument_count)
{
    struct shape *shape = g_malloc0(sizeof *shape + (argument_count * sizeof(struct argument)));
    shape->callee = callee;
    shape->caller = caller;
    shape->invoke = invoke;
    shape->argument_count = argument_count;
    for (uint32_t i = 0; i < argument_count; i++)
        shape->arguments[i].base = shape->arguments[i].same_value = (uint16_t)i;
    return shape;
}

LLVMValueRef shape_add_caller(const struct unit *unit, LLVMValueRef like)
{
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(unit->context), NULL, 0, false);
    LLVMValueRef caller = LLVMAddFunction(unit->ir, "inlinesim.caller", type);
    attributes_copy(unit, caller, like);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(unit->context, caller, ""));
    LLVMBuildRetVoid(builder);
    LLVMDisposeBuilder(builder);
    return caller;
}

static bool is_constant_offset(LLVMValueRef value)
{
    if (!LLVMIsAGetElementPtrInst(value) || !LLVMIsInBounds(value))
        return false;
    for (int i = 1; i < LLVMGetNumOperands(value); i++)
        if (!LLVMIsAConstantInt(LLVMGetOperand(value, (unsigned)i)))
            return false;
    return true;
}

static LLVMValueRef object_of(LLVMValueRef pointer)
{
    /* In unreachable code, a GEP may be its own operand, so the steps are limited. */
    for (int steps = 0; steps < 64 && is_constant_offset(pointer); steps++)
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

static void describe_pointer(struct argument *argument, LLVMValueRef call, uint32_t index)
{
    LLVMValueRef value = LLVMGetOperand(call, index), object = object_of(value);
    argument->on_stack = LLVMIsAAllocaInst(object);
    argument->nonnull = !argument->on_stack && ir_attribute(call, index + 1, "nonnull");
    for (uint32_t i = index; i-- > 0;) {
        if (object_of(LLVMGetOperand(call, i)) == object && !LLVMIsConstant(LLVMGetOperand(call, i)))
            argument->base = (uint16_t)i;
        if (LLVMGetOperand(call, i) == value)
            argument->same_value = (uint16_t)i;
    }
}

struct shape *shape_of_call(LLVMValueRef call, uint32_t callee, LLVMValueRef caller)
{
    struct shape *shape = shape_new(callee, caller, LLVMIsAInvokeInst(call), LLVMGetNumArgOperands(call));
    shape->result_used = LLVMGetFirstUse(call);
    for (uint32_t i = 0; i < shape->argument_count; i++) {
        LLVMValueRef value = LLVMGetOperand(call, i);
        struct argument *argument = &shape->arguments[i];
        argument->type = LLVMTypeOf(value);
        if (LLVMIsConstant(value))
            argument->constant = value;
        else if (LLVMGetTypeKind(argument->type) == LLVMPointerTypeKind)
            describe_pointer(argument, call, i);
    }
    return shape;
}

static bool is_void(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVoidTypeKind;
}

struct shape *shape_unknown(const struct unit *unit, uint32_t callee, LLVMValueRef caller, bool invoke)
{
    LLVMValueRef function = unit_body(unit, callee);
    struct shape *shape = shape_new(callee, caller, invoke, LLVMCountParams(function));
    shape->result_used = !is_void(LLVMGetReturnType(LLVMGlobalGetValueType(function)));
    for (uint32_t i = 0; i < shape->argument_count; i++)
        shape->arguments[i].type = LLVMTypeOf(LLVMGetParam(function, i));
    return shape;
}

static LLVMValueRef add_wrapper(const struct unit *unit, const struct shape *shape, const char *name)
{
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, shape->argument_count);
    for (uint32_t i = 0; i < shape->argument_count; i++)
        types[i] = shape->arguments[i].type;
    LLVMTypeRef result = shape->result_used
                             ? LLVMGetReturnType(LLVMGlobalGetValueType(unit_body(unit, shape->callee)))
                             : LLVMVoidTypeInContext(unit->context);
    LLVMValueRef wrapper =
        LLVMAddFunction(unit->ir, name, LLVMFunctionType(result, types, shape->argument_count, false));
    attributes_copy(unit, wrapper, shape->caller);
    return wrapper;
}

static LLVMValueRef build_argument(LLVMBuilderRef builder, LLVMValueRef wrapper,
                                   const struct argument *argument, uint32_t index,
                                   const LLVMValueRef *earlier)
{
    LLVMContextRef context = LLVMGetTypeContext(argument->type);
    LLVMTypeRef byte = LLVMInt8TypeInContext(context);
    if (argument->constant)
        return argument->constant;
    if (argument->same_value != index)
        return earlier[argument->same_value];
    if (argument->base != index) {
        LLVMValueRef offset =
            LLVMConstInt(LLVMInt64TypeInContext(context), (uint64_t)index * FIELD_BYTES, false);
        return LLVMBuildInBoundsGEP2(builder, byte, earlier[argument->base], &offset, 1, "");
    }
    return argument->on_stack ? LLVMBuildAlloca(builder, LLVMArrayType2(byte, OBJECT_BYTES), "")
                              : LLVMGetParam(wrapper, index);
}

static LLVMValueRef personality_for(const struct unit *unit, LLVMValueRef callee)
{
    static const char usual[] = "__gxx_personality_v0";
    if (LLVMHasPersonalityFn(callee))
        return LLVMGetPersonalityFn(callee);
    LLVMValueRef found = LLVMGetNamedFunction(unit->ir, usual);
    LLVMTypeRef type = LLVMFunctionType(LLVMInt32TypeInContext(unit->context), NULL, 0, true);
    return found ? found : LLVMAddFunction(unit->ir, usual, type);
}

/* Leaves the builder in the block where the caller goes on. */
static LLVMValueRef build_invoke(const struct unit *unit, LLVMBuilderRef builder, LLVMValueRef callee,
                                 LLVMValueRef *arguments, unsigned count)
{
    LLVMValueRef wrapper = LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder));
    LLVMBasicBlockRef unwind = LLVMAppendBasicBlockInContext(unit->context, wrapper, "");
    LLVMBasicBlockRef next = LLVMAppendBasicBlockInContext(unit->context, wrapper, "");
    LLVMValueRef call =
        LLVMBuildInvoke2(builder, LLVMGlobalGetValueType(callee), callee, arguments, count, next, unwind, "");
    LLVMTypeRef parts[] = {LLVMPointerTypeInContext(unit->context, 0), LLVMInt32TypeInContext(unit->context)};
    LLVMPositionBuilderAtEnd(builder, unwind);
    LLVMValueRef pad = LLVMBuildLandingPad(builder, LLVMStructTypeInContext(unit->context, parts, 2, false),
                                           personality_for(unit, callee), 0, "");
    LLVMSetCleanup(pad, true);
    LLVMBuildResume(builder, pad);
    LLVMPositionBuilderAtEnd(builder, next);
    return call;
}

LLVMValueRef shape_build_wrapper(const struct unit *unit, const struct shape *shape, const char *name)
{
    LLVMValueRef wrapper = add_wrapper(unit, shape, name), callee = unit_body(unit, shape->callee);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(unit->context, wrapper, ""));
    unsigned count = shape->argument_count;
    g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, count);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = build_argument(builder, wrapper, &shape->arguments[i], i, arguments);

    LLVMValueRef call =
        shape->invoke ? build_invoke(unit, builder, callee, arguments, count)
                      : LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(callee));
    for (uint32_t i = 0; i < count; i++)
        if (shape->arguments[i].nonnull)
            ir_set_attribute(call, i + 1, "nonnull", NULL);
    LLVMBuildRet(builder, shape->result_used ? call : NULL);
    LLVMDisposeBuilder(builder);
    return call;
}
