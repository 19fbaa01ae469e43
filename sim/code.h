/* What the machine code of a function in the binary is made of. The estimate weighs these parts. */
#ifndef SIM_CODE_H
#define SIM_CODE_H

#include "inliner/pipeline/pipeline.h"

/* None is ever below zero. docs/model.md has the formula. */
enum code_part {
    CODE_OWN,            /* bytes of out-of-line bodies, as compiled for size */
    CODE_COPIED,         /* the same for inlined copies */
    CODE_COPIED_MINSIZE, /* and for those in a `minsize` function */
    CODE_WARM,           /* bytes that compiling for speed adds, where the profile shows that it runs */
    CODE_WARM_IR,  /* the IR instructions of such code: loops, tails and alignment grow with a profile */
    CODE_PLAIN,    /* bytes that compiling for speed adds, where there is no profile */
    CODE_PROMOTED, /* how many copies are of the target of an indirect call, and so have a guard */
    /* From here on, they are what a copy saves. */
    CODE_ARGUMENTS, /* those that its call passed */
    CODE_REGISTERS, /* those that its callee saved and restored */
    CODE_CROWDING,  /* the doublings of its function's size: neighbours share code */
    CODE_PARTS,
    CODE_FIRST_SAVING = CODE_ARGUMENTS
};

struct code {
    float parts[CODE_PARTS];
    float running; /* bytes that the profile shows running */
    float copies;  /* how many; a tiny one counts as a fraction, so that it cannot save more than it has */
};

/* What the profile says of a piece of code. */
enum code_heat { CODE_IS_UNKNOWN, CODE_IS_COLD, CODE_IS_WARM };

/* A function as it was written: a copy as this variant in `holder`, or with NULL its own body. */
struct code code_of_function(const struct plan *plan, uint32_t function, const struct variant *variant,
                             uint32_t holder, enum code_heat heat);

/* One copy in a body of the binary, without what is inlined into it; or with a NULL call, the body's own
 * code. */
struct code code_of_instance(const struct pipeline *pipeline, const struct object_body *body,
                             const struct call_copy *call, enum optimize_for level);

/*
 * All of such a body. The parts that LLVM splits off a function count once in a binary, so `split` is the set
 * of those that have been counted; NULL leaves them out.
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

/* As x86-64 has for callees to save. */
#define SAVED_REGISTERS 6.0F

/* How many of those a function saves when it is compiled by itself, judging by its frame. */
float code_saved_registers(const struct function *function);

#endif
