/* Questions about IR that LLVM's C API takes several calls to answer. */
#ifndef IMPORTER_SOURCE_IR_H
#define IMPORTER_SOURCE_IR_H

#include "callgraph/program/program.h"

#include <llvm-c/Core.h>

#define IR_FUNCTION_ATTRIBUTES ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

#define PROBE_DESCRIPTORS "llvm.pseudo_probe_desc"

#define FOR_EACH_FUNCTION(f, module)                                                                         \
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; (f) = LLVMGetNextFunction(f))

#define FOR_EACH_ALIAS(a, module)                                                                            \
    for (LLVMValueRef a = LLVMGetFirstGlobalAlias(module); a; (a) = LLVMGetNextGlobalAlias(a))

#define FOR_EACH_BLOCK(b, function)                                                                          \
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; (b) = LLVMGetNextBasicBlock(b))

#define FOR_EACH_INSTRUCTION(i, block)                                                                       \
    for (LLVMValueRef i = LLVMGetFirstInstruction(block); i; (i) = LLVMGetNextInstruction(i))

const char *ir_name(LLVMValueRef value);

/* That of the library which is running, and not of the headers. */
uint32_t ir_llvm_release(void);

/* Two compilers may spell the vendor of one target differently. */
bool ir_same_processor(LLVMModuleRef a, LLVMModuleRef b);

/* 0 for a string attribute. */
unsigned ir_attribute_kind(const char *name);
/* `owner` is a function or a call. The attribute may be one that LLVM knows, or a string. */
LLVMAttributeRef ir_attribute(LLVMValueRef owner, LLVMAttributeIndex index, const char *name);
/* The value of a string attribute, to be freed; NULL if it is absent. */
char *ir_attribute_text(LLVMValueRef owner, const char *name);
/* A NULL `text` makes it an attribute that LLVM knows. */
void ir_set_attribute(LLVMValueRef owner, LLVMAttributeIndex index, const char *name, const char *text);
void ir_remove_attribute(LLVMValueRef owner, const char *name);

/* A call or an invoke, of anything but an intrinsic. */
bool ir_is_call(LLVMValueRef instruction);
bool ir_is_branch(LLVMValueRef instruction);
bool ir_is_probe(LLVMValueRef instruction);
/* NULL unless the call is direct and has the callee's own type. */
LLVMValueRef ir_callee(LLVMValueRef call);
/* The function behind an alias that the linker cannot replace, or NULL. */
LLVMValueRef ir_aliasee(LLVMValueRef value);
/*
 * Replaces the uses of an alias with its aliasee, and leaves it for GlobalDCE to delete. An alias must not
 * outlive its aliasee's body.
 */
void ir_dissolve_alias(LLVMValueRef alias);
/*
 * The function that a call directly calls, or the alias if it goes through one that ir_aliasee() accepts;
 * else NULL.
 */
LLVMValueRef ir_direct_target(LLVMValueRef call);
/* Whether the code after the call ends in `unreachable`. */
bool ir_dead_end(LLVMValueRef call);

/*
 * The function's control-flow edges, in the order of their blocks. `likely` leaves out those to a landing pad
 * or a dead end.
 */
JumpArray *ir_jumps(LLVMValueRef function, bool likely);

/* Instructions, as the sample loader counts them. */
uint32_t ir_block_size(LLVMBasicBlockRef block);
uint32_t ir_function_size(LLVMValueRef function);
/* The bytes of its stack slots of fixed size. */
uint64_t ir_stack_bytes(LLVMValueRef function);

/*
 * Decodes a debug location in the program's last module, ignoring the frames that it is inlined into.
 * `function` receives the name of its function, and `factor` its probe's distribution factor.
 */
struct place ir_place(struct program *program, LLVMContextRef context, LLVMMetadataRef location,
                      const char **function, uint32_t *factor);

/* The same without the file, and for discriminators that are not flow-sensitive. */
struct place ir_plain_place(LLVMContextRef context, LLVMMetadataRef location);

/* The name under which a profile knows a function's frames. NULL without debug information. */
const char *ir_debug_name(struct program *program, LLVMValueRef function);

/* Whether its discriminators are flow-sensitive; unknown if it has none. */
enum known ir_find_fs_discriminators(LLVMModuleRef ir);

#endif
