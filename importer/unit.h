/*
 * The whole program's IR in one module, on its way to becoming facts. Each body is there once, under a name
 * made from its index, and a call to another module's function still goes to a declaration. So LLVM
 * simplifies each body as its own module would, and yet can price a call to any of them. The steps run in the
 * order they are declared here.
 */
#ifndef IMPORTER_UNIT_H
#define IMPORTER_UNIT_H

#include "callgraph/compiler/import_control.h"
#include "importer/source/source.h"

#include <llvm-c/TargetMachine.h>

#define BODY_PREFIX "inlinesim.body."

struct earlier;

DEFINE_ARRAY(PartArray, struct part);

struct unit {
    const char *path; /* for messages: the file that was added last */
    struct error *err;
    struct program *program;
    struct import_control *control;
    LLVMContextRef context;
    PartArray *parts;             /* the sources so far, until they are all joined */
    LLVMModuleRef ir;             /* the first of those; NULL until a source is added */
    LLVMTargetMachineRef machine; /* NULL if the IR names no target */
    enum opt_level level;

    GPtrArray *bodies;        /* for each function of the program, its IR if it owns a body */
    GHashTable *declarations; /* name to a function that declares it, plus one */

    enum known *compared; /* for each kind of attribute, whether the inliner heeds it in a caller */

    void (*on_remark)(void *data, const char *text);
    void *remark_data;
    bool failed; /* LLVM reported an error. */
};

void unit_open(struct unit *unit);
/* Takes in the bodies of a source that has been described and isolated. */
bool unit_add(struct unit *unit, struct source *source);
/* Joins the sources, gives each declaration its owner, and finds the bodies. */
bool unit_finish(struct unit *unit, GHashTable *owners);
/* Asks LLVM which functions' attributes keep them out of which callers. */
bool unit_find_conflicts(struct unit *unit);
/* Has LLVM price and inline each way that a function is called, before and after it is simplified. */
bool unit_find_variants(struct unit *unit, const struct earlier *earlier);
/*
 * unit_find_variants() calls the next three functions.
 *
 * This one turns each `known` body into a declaration, unless another body needs it. `uses` maps a body to a
 * GPtrArray of the values that it needs besides its operands.
 */
bool unit_drop_needless_bodies(struct unit *unit, const bool *known, GHashTable *uses);
/* Notes how often LLVM expects each call to run when it has no profile. */
bool unit_find_frequencies(struct unit *unit);
/* Marks the calls that simplifying inlined, and takes their costs out of their callers'. */
void unit_separate_trivial_calls(struct unit *unit);
/* Compiles each function as it then is, for speed and for size; but not those of a module that is `known`. */
void unit_measure_bytes(struct unit *unit, const bool *known);
void unit_close(struct unit *unit);

/* The one level that all of a program is compiled at here. */
enum opt_level unit_level(const struct program *program);

bool unit_run_passes(struct unit *unit, LLVMModuleRef ir, const char *passes);

/* The function that a name of the unit's IR stands for, or NONE. */
uint32_t unit_find(const struct unit *unit, const char *name);

/* The function whose own symbol has this name; NONE for a part that LLVM has split off a function. */
uint32_t unit_find_whole(const struct unit *unit, const char *name);

/* Receives a function's block frequencies, in the order of its blocks. The entry block's is 1. */
typedef void on_frequencies(void *data, uint32_t function, const FloatArray *frequencies);
bool unit_block_frequencies(struct unit *unit, on_frequencies *take, void *data);

/* NULL unless the function owns a body, and that has not been dropped. */
static inline LLVMValueRef unit_body(const struct unit *unit, uint32_t function)
{
    return unit->bodies->pdata[function];
}

#define FOR_EACH_BODY(f, unit)                                                                               \
    for (uint32_t f = 0; (f) < (unit)->bodies->len; (f)++)                                                   \
        if (unit_body(unit, f))

#endif
