/*
 * One IR module on its way to becoming facts. The steps run in the order they are declared here.
 * All but the first two change the IR, so whatever it says of itself is recorded first.
 */
#ifndef IMPORTER_UNIT_H
#define IMPORTER_UNIT_H

#include "callgraph/program/program.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

struct unit {
    const char *path;
    struct error *err;
    struct program *program;
    LLVMContextRef context;
    LLVMModuleRef ir;
    LLVMTargetMachineRef machine; /* NULL if the IR names no target */

    uint32_t first;    /* the module's first function in `program` */
    GPtrArray *values; /* each function's IR, from `first` on */
    GHashTable *index; /* IR value to function, plus one */

    void (*on_remark)(void *data, const char *text);
    void *remark_data;
    bool failed; /* LLVM reported an error. */
};

/* Parses and checks the IR. unit_close() follows even on failure. */
bool unit_open(struct unit *unit);
bool unit_stage(struct unit *unit, enum module_stage *stage);
/* Adds the module, with its functions, blocks, calls and references. */
void unit_describe(struct unit *unit, enum module_stage stage);
/* Has LLVM price and inline each way that a function is called. Leaves the functions simplified. */
bool unit_find_variants(struct unit *unit);
/* One of its steps: marks the calls that LLVM expects to be rare when it has no profile. */
bool unit_find_rare_calls(struct unit *unit);
/* Its last step: marks the calls that simplifying inlined, and takes their costs out of their callers'. */
void unit_separate_folded_calls(struct unit *unit);
/* Compiles each function as it then is, for speed and for size. */
void unit_measure_bytes(struct unit *unit);
void unit_close(struct unit *unit);

bool unit_run_passes(struct unit *unit, LLVMModuleRef ir, const char *passes);

static inline uint32_t unit_find(const struct unit *unit, LLVMValueRef value)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(unit->index, value)) - 1;
}

static inline LLVMValueRef unit_value(const struct unit *unit, uint32_t function)
{
    return unit->values->pdata[function - unit->first];
}

#endif
