/*
 * One IR file, from parsing it to handing it to the unit. The steps run in the order they are declared here.
 */
#ifndef IMPORTER_SOURCE_SOURCE_H
#define IMPORTER_SOURCE_SOURCE_H

#include "callgraph/program/program.h"

#include <llvm-c/Core.h>

struct source {
    const char *path;
    struct error *err;
    struct program *program;
    LLVMContextRef context; /* its own, so that its debug information goes with it */
    LLVMModuleRef ir;

    uint32_t release; /* of the LLVM that wrote it; 0 if it does not say */
    bool rust;
    bool overwritten; /* The tail of an earlier dump was cut off it. */

    uint32_t first;    /* the module's first function in `program` */
    GPtrArray *values; /* each function's IR, from `first` on */
    GHashTable *index; /* IR value to function, plus one */
};

enum source_fit {
    SOURCE_FITS,
    SOURCE_GENERATED,  /* It has only functions that the compiler made up, to which no profile applies. */
    SOURCE_UNPROFILED, /* The sample loader sees it, but can do nothing with it. */
    SOURCE_MISPLACED,  /* It is from another place in the pipeline. */
};

/* Parses and checks the IR. source_close() follows even on failure. */
bool source_open(struct source *source);
/* Reads the kind of build from the IR. Unless it fits, `fault` says why not. */
enum source_fit source_read_build(struct source *source, struct module *build, const char **fault);
/* Adds the module, with its symbols. */
void source_declare(struct source *source, const struct module *build);
/* For a module that is not priced, in place of all that follows: adds each function's size. */
void source_list_sizes(struct source *source);
/* Adds each function's blocks, calls and references. */
void source_describe(struct source *source);
/* Finds the definitions that an earlier module has too. `owners` maps a name to its first body, plus one. */
void source_share(struct source *source, GHashTable *owners);
void source_close(struct source *source);

static inline uint32_t source_find(const struct source *source, LLVMValueRef value)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(source->index, value)) - 1;
}

static inline LLVMValueRef source_value(const struct source *source, uint32_t function)
{
    return source->values->pdata[function - source->first];
}

#endif
