/* What the machine code of a function in the binary is made of. The estimate weighs these parts. */
#ifndef SIM_CODE_H
#define SIM_CODE_H

#include "inliner/pipeline/pipeline.h"

enum code_part {
    CODE_OWN,       /* bytes of out-of-line bodies, as compiled for size */
    CODE_COPIED,    /* the same for inlined copies */
    CODE_WARM,      /* bytes that compiling for speed adds, where the profile shows that it runs */
    CODE_WARM_IR,   /* the IR instructions of such code: loops, tails and alignment grow with a profile */
    CODE_PLAIN,     /* bytes that compiling for speed adds, where there is no profile */
    CODE_COPIES,    /* how many inlined copies, not counting trivial calls */
    CODE_ARGUMENTS, /* those that their calls passed */
    CODE_CROWDING,  /* copies, times the doublings of their function's size: neighbours share code */
    CODE_PARTS
};

struct code {
    float parts[CODE_PARTS];
    float running; /* bytes that the profile shows running */
};

/* What the profile says of a piece of code. */
enum code_heat { CODE_IS_UNKNOWN, CODE_IS_COLD, CODE_IS_WARM };

/* A function as it was written: a copy as this variant, or with NULL its own body. */
struct code code_of_function(const struct plan *plan, uint32_t function, const struct variant *variant,
                             enum code_heat heat);

/* One instance of a body that is in the binary, without what hangs under it. */
struct code code_of_instance(const struct pipeline *pipeline, const struct object_body *body,
                             uint32_t instance);

/* Fills in CODE_CROWDING for a part of a function, or for all of it. */
void code_crowd(struct code *part, const struct code *whole);

#endif
