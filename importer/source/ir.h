/* Questions about IR that LLVM's C API takes several calls to answer. */
#ifndef IMPORTER_IR_H
#define IMPORTER_IR_H

#include "callgraph/program/program.h"

#include <llvm-c/Core.h>

#define IR_FUNCTION_ATTRIBUTES ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

#define FOR_EACH_FUNCTION(f, module)                                                                         \
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; (f) = LLVMGetNextFunction(f))

#define FOR_EACH_BLOCK(b, function)                                                                          \
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; (b) = LLVMGetNextBasicBlock(b))

#define FOR_EACH_INSTRUCTION(i, block)                                                                       \
    for (LLVMValueRef i = LLVMGetFirstInstruction(block); i; (i) = LLVMGetNextInstruction(i))

const char *ir_name(LLVMValueRef value);

/* `owner` is a function or a call. The attribute may be one that LLVM knows, or a string. */
LLVMAttributeRef ir_attribute(LLVMValueRef owner, LLVMAttributeIndex index, const char *name);
/* The value of a string attribute, to be freed; NULL if it is absent. */
char *ir_attribute_text(LLVMValueRef owner, const char *name);
/* A NULL `text` makes it an attribute that LLVM knows. */
void ir_set_attribute(LLVMValueRef owner, LLVMAttributeIndex index, const char *name, const char *text);
void ir_remove_attribute(LLVMValueRef owner, const char *name);

/* A call or an invoke, of anything but an intrinsic. */
bool ir_is_call(LLVMValueRef instruction);
bool ir_is_probe(LLVMValueRef instruction);
/* NULL unless the call is direct and has the callee's own type. */
LLVMValueRef ir_callee(LLVMValueRef call);
/* Whether the code after the call ends in `unreachable`. */
bool ir_dead_end(LLVMValueRef call);

/* Instructions, as the sample loader counts them. */
uint32_t ir_block_size(LLVMBasicBlockRef block);
uint32_t ir_function_size(LLVMValueRef function);

/* What a debug location says, but for the frames above it. `function` receives the name of its function. */
struct place ir_place(struct program *program, LLVMContextRef context, LLVMMetadataRef location,
                      const char **function, uint32_t *factor);

#endif
