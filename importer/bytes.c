/* The machine code of each function with only its folded calls inlined, read from a compiled object's
 * symbols. */
#include "importer/source/ir.h"
#include "importer/unit.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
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

static void compile(struct unit *unit, LLVMModuleRef ir, bool small)
{
    char *message = NULL;
    LLVMMemoryBufferRef object = NULL;
    /* Some inline assembly compiles only once it is inlined. Sizes are then estimated from the IR. */
    if (unit_run_passes(unit, ir, "default<O2>") &&
        !LLVMTargetMachineEmitToMemoryBuffer(unit->machine, ir, LLVMObjectFile, &message, &object)) {
        read_symbols(unit, object, small);
        LLVMDisposeMemoryBuffer(object);
    }
    LLVMDisposeMessage(message);
    unit->failed = false;
}

/* Through bitcode, as LLVMCloneModule() breaks tables of label addresses. */
static void compile_copy(struct unit *unit, LLVMMemoryBufferRef bitcode, bool small)
{
    LLVMModuleRef copy = NULL;
    if (LLVMParseBitcodeInContext2(unit->context, bitcode, &copy))
        return;
    FOR_EACH_FUNCTION (function, copy)
        if (small && !LLVMIsDeclaration(function) &&
            !ir_attribute(function, IR_FUNCTION_ATTRIBUTES, "optnone"))
            ir_set_attribute(function, IR_FUNCTION_ATTRIBUTES, "optsize", NULL);
    compile(unit, copy, small);
    LLVMDisposeModule(copy);
}

void unit_measure_bytes(struct unit *unit)
{
    if (!unit->machine)
        return;
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(unit->ir);
    compile_copy(unit, bitcode, false);
    compile_copy(unit, bitcode, true);
    LLVMDisposeMemoryBuffer(bitcode);
}
