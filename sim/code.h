/* What the machine code of a function in the binary is made of. The estimate weighs these parts. */
#ifndef SIM_CODE_H
#define SIM_CODE_H

#include "inliner/pipeline/pipeline.h"

/* No part is ever negative. docs/model.md has the formula. */
enum code_part {
    CODE_OWN,            /* bytes of out-of-line bodies, as compiled for size */
    CODE_COPIED,         /* bytes of inlined copies, as compiled for size */
    CODE_COPIED_MINSIZE, /* bytes of inlined copies in a `minsize` function */
    CODE_WARM,           /* bytes that compiling for speed adds, where the profile shows that it runs */
    CODE_WARM_IR,  /* IR instructions of code that runs: loops, tails and alignment grow with a profile */
    CODE_PLAIN,    /* bytes that compiling for speed adds, where there is no profile */
    CODE_PROMOTED, /* how many copies are of the target of an indirect call, and so have a guard */
    /* The remaining parts are savings from inlining. */
    CODE_ARGUMENTS, /* arguments that the inlined calls no longer pass */
    CODE_REGISTERS, /* registers that the callees no longer save and restore */
    CODE_CROWDING,  /* grows with log2 of the function's size, as neighbouring copies share code */
    CODE_PARTS,
    CODE_FIRST_SAVING = CODE_ARGUMENTS
};

struct code {
    float parts[CODE_PARTS];
    float running; /* bytes that the profile shows running */
    /*
     * The number of copies; a tiny one counts as a fraction, so that it cannot save more than its own size.
     */
    float copies;
};

/* What the profile says of a piece of code. */
enum code_heat { CODE_IS_UNKNOWN, CODE_IS_COLD, CODE_IS_WARM };

/*
 * Returns the code of a function as it was written: a copy of `variant` inlined into `holder`, or its
 * out-of-line body if `variant` is NULL.
 */
struct code code_of_function(const struct plan *plan, uint32_t function, const struct variant *variant,
                             uint32_t holder, enum code_heat heat);

/*
 * Returns the code of one copy in a body of the binary, without what is inlined into that copy. If `call` is
 * NULL, returns the body's own code.
 */
struct code code_of_instance(const struct pipeline *pipeline, const struct object_body *body,
                             const struct call_copy *call, enum optimize_for level);

/*
 * Returns the code of a body with all its copies. A part that LLVM splits off a function counts only once in
 * a binary, so `split` is the set of parts that are already counted. If it is NULL, such parts are left out.
 */
struct code code_of_body(const struct pipeline *pipeline, const struct object_body *body,
                         enum optimize_for level, GHashTable *split);

/* As code_of_body() at the body's own level, but memoised. Only the thread that runs the pipeline may call
 * it. */
struct code code_of_linked_body(const struct pipeline *pipeline, const struct object_body *body,
                                GHashTable *split);

void code_add(struct code *sum, const struct code *part);

/* The bytes of its body and its copies, as compiled for size. */
float code_small_bytes(const struct code *code);

/* Fills in CODE_CROWDING for a part of a function, or for all of it. */
void code_crowd(struct code *part, const struct code *whole);

/* The number of callee-saved registers on x86-64. */
#define SAVED_REGISTERS 6.0F

/* Estimates from its frame how many registers a function saves when it is compiled by itself. */
float code_saved_registers(const struct function *function);

#endif
