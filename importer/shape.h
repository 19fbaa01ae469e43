/*
 * The shape of a call: all that LLVM's cost model and inliner can see of it from inside the callee.
 * Calls of one shape cost the same and fold alike, so one small wrapper function stands for them all.
 */
#ifndef IMPORTER_SHAPE_H
#define IMPORTER_SHAPE_H

#include "importer/unit.h"

struct argument {
    LLVMTypeRef type;
    LLVMValueRef constant; /* NULL if it is not one */
    uint16_t base;         /* the first argument that points into the same object */
    uint16_t same_value;   /* the first argument with the same value */
    bool on_stack, nonnull;
};

/* Shapes are compared as bytes, so they must start out zeroed, padding included. */
struct shape {
    uint32_t callee;
    enum verdict forced; /* by an attribute on the call */
    LLVMValueRef caller; /* any function with the caller's attributes */
    bool invoke, result_used;
    uint32_t argument_count;
    struct argument arguments[];
};

/* Adds an empty function with the attributes of a body, to be the `caller` of shapes. */
LLVMValueRef shape_add_caller(const struct unit *unit, LLVMValueRef like);

struct shape *shape_of_call(LLVMValueRef call, uint32_t callee, LLVMValueRef caller);
/* A call of which nothing is known, as a promoted indirect call is. */
struct shape *shape_unknown(const struct unit *unit, uint32_t callee, LLVMValueRef caller, bool invoke);
size_t shape_size(const struct shape *shape);

/* Adds a function that makes one such call, and returns the call. */
LLVMValueRef shape_build_wrapper(const struct unit *unit, const struct shape *shape, const char *name);

#endif
