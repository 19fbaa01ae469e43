/* What the steps of instrumenting a module share. They run in the order they are declared here. */
#ifndef IMPORTER_INSTRUMENT_PARTS_H
#define IMPORTER_INSTRUMENT_PARTS_H

#include "importer/source/ir.h"
#include "recorder/native/map.h"

DEFINE_ARRAY(MapFunctionArray, struct map_function);
DEFINE_ARRAY(MapBodyArray, struct map_body);
DEFINE_ARRAY(MapFrameArray, struct map_frame);
DEFINE_ARRAY(MapMarkArray, struct map_mark);
DEFINE_ARRAY(MapSiteArray, struct map_site);
DEFINE_ARRAY(ValueArray, LLVMValueRef);

struct instrumenter {
    LLVMModuleRef ir;
    LLVMContextRef context;
    LLVMBuilderRef builder;
    bool by_probe;
    uint64_t id; /* of the module */

    /* The tables of its map. */
    GPtrArray *names;
    MapFunctionArray functions;
    SpanArray blocks;
    Uint64Array locations;
    MapBodyArray bodies;
    MapFrameArray frames;
    MapMarkArray marks;
    MapSiteArray sites;

    /* The location of each call of the source. */
    Uint64Array calls;
};

/*
 * Lists the functions with their blocks and calls, and labels those in a way that survives inlining. Each
 * block gets a pseudo probe whose id is its index in `blocks`. The module's debug information is replaced: a
 * function's line is its index, and a call's line is its index in `calls`, plus one.
 */
void label_module(struct instrumenter *instrumenter);

/* The block that a probe of label_module() stands for. */
static inline uint32_t probe_id(LLVMValueRef probe)
{
    return (uint32_t)LLVMConstIntGetZExtValue(LLVMGetOperand(probe, 1));
}

/* Adds a private constant that is aligned to 8 bytes. */
static inline LLVMValueRef add_constant(LLVMModuleRef ir, const char *name, const GByteArray *bytes)
{
    LLVMValueRef value =
        LLVMConstStringInContext2(LLVMGetModuleContext(ir), (const char *)bytes->data, bytes->len, true);
    LLVMValueRef global = LLVMAddGlobal(ir, LLVMTypeOf(value), name);
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetAlignment(global, sizeof(uint64_t));
    return global;
}

/*
 * After inlining, turns the labels into calls of the runtime, which must be linked in, and lists the bodies.
 * Fails if a function is too large for a node.
 */
bool add_counters(struct instrumenter *instrumenter, struct error *err);

#endif
