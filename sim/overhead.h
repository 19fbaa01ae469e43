/* What a function of the binary executes beyond the work that no plan changes. The estimate weighs these
 * parts. */
#ifndef SIM_OVERHEAD_H
#define SIM_OVERHEAD_H

#include "sim/code.h"

/* All are in samples, and none is ever negative. docs/model.md has the formula. */
enum overhead_part {
    OVERHEAD_CALLS,         /* the calls that it still makes, except trivial ones */
    OVERHEAD_TRIVIAL_CALLS, /* the calls left that any build for speed would inline */
    OVERHEAD_INDIRECT,      /* the calls left that are indirect */
    OVERHEAD_LOCALS,        /* its entries, if it has locals: inlining simplifies them away */
    OVERHEAD_SPILLS,        /* its entries, times the registers that its copies make it save */
    OVERHEAD_SIZE,          /* its work, if it is optimised for size or minsize */
    OVERHEAD_MINSIZE,       /* its work, if it is optimised for minsize */
    OVERHEAD_SCALAR,      /* the work that code for size adds where it is no longer vectorised or unrolled */
    OVERHEAD_PLAIN_WORK,  /* its work, in a build that has no profile to guide block layout */
    OVERHEAD_PLAIN_CALLS, /* its entries, in a build that has no profile to keep spills off the hot paths */
    OVERHEAD_PARTS
};

struct overhead {
    float parts[OVERHEAD_PARTS];
};

/* For a function that is linked. `code` is all of its body. */
struct overhead overhead_of(const struct pipeline *pipeline, uint32_t function, const struct code *code,
                            enum optimize_for level, bool profiled);

#endif
