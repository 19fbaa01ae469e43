/* The machine code of each function with only its folded calls inlined, read from a compiled object's
 * symbols. */
#include "importer/ir.h"
#include "importer/unit.h"

#include <llvm-c/Object.h>

static void read_symbols(struct unit *unit, LLVMMemoryBufferRef object, bool small)
{
    LLVMBinaryRef binary = LLVMCreateBinary(object, unit->context, &(char *){NULL});
    if (!binary)
        return;
    /* Only ELF symbols have sizes. */
    LLVMBinaryType type = LLVMBinaryGetType(binary);
    LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(binary);
    bool elf = type >= LLVMBinaryTypeELF32L && type <= LLVMBinaryTypeELF64B;
    for (; elf && !LLVMObjectFileIsSymbolIteratorAtEnd(binary, symbol); LLVMMoveToNextSymbol(symbol)) {
        uint32_t id = unit_find(unit, LLVMGetNamedFunction(unit->ir, LLVMGetSymbolName(symbol)));
        struct function *function = id == NONE ? NULL : &unit->program->functions[id];
        if (function && function_defined(function) && LLVMGetSymbolSize(symbol))
            *(small ? &function->small_bytes : &function->bytes) = (uint32_t)LLVMGetSymbolSize(symbol);
    }
    LLVMDisposeSymbolIterator(symbol);
    LLVMDisposeBinary(binary);
}

static bool compile(struct unit *unit, LLVMModuleRef ir, bool small)
{
    /* What is left of -O2 after simplification, but for the passes that only tidy up. */
    static const char late_passes[] =
        "function(loop(loop-rotate),loop-vectorize,instcombine<no-verify-fixpoint>,"
        "simplifycfg<switch-to-lookup;hoist-common-insts;sink-common-insts>,"
        "slp-vectorizer,loop-unroll<O2>,instcombine<no-verify-fixpoint>,simplifycfg)";
    if (!unit_run_passes(unit, ir, late_passes))
        return false;
    char *message = NULL;
    LLVMMemoryBufferRef object = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(unit->machine, ir, LLVMObjectFile, &message, &object)) {
        error_format(unit->err, unit->path, 0, "LLVM could not compile it: %s", message);
        LLVMDisposeMessage(message);
        return false;
    }
    read_symbols(unit, object, small);
    LLVMDisposeMemoryBuffer(object);
    return !unit->failed;
}

static bool compile_copy(struct unit *unit, bool small)
{
    LLVMModuleRef copy = LLVMCloneModule(unit->ir);
    FOR_EACH_FUNCTION (function, copy)
        if (small && !LLVMIsDeclaration(function) &&
            !ir_attribute(function, IR_FUNCTION_ATTRIBUTES, "optnone"))
            ir_set_attribute(function, IR_FUNCTION_ATTRIBUTES, "optsize", NULL);
    bool ok = compile(unit, copy, small);
    LLVMDisposeModule(copy);
    return ok;
}

bool unit_measure_bytes(struct unit *unit)
{
    return !unit->machine || (compile_copy(unit, false) && compile_copy(unit, true));
}
