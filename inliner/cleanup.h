/*
 * What LLVM does after the sample loader: it promotes hot indirect calls, inlines bottom-up, drops dead
 * functions, and compiles cold code for size. The clean-up reads a finished plan and never changes it.
 */
#ifndef INLINER_CLEANUP_H
#define INLINER_CLEANUP_H

#include "inliner/plan/plan.h"

/* What some machine code is made of. The estimate weighs these parts. */
enum code_part {
    CODE_OWN,    /* bytes of out-of-line bodies, as compiled for size */
    CODE_COPIED, /* the same for inlined copies */
    CODE_WARM,   /* bytes that compiling for speed adds, where the profile shows that it runs */
    CODE_PLAIN,  /* the same where there is no profile */
    CODE_COPIES, /* how many inlined copies, not counting folded calls */
    CODE_RUNS,   /* bytes that the profile shows running */
    CODE_PARTS
};

struct code {
    float parts[CODE_PARTS];
};

/* What the calls that are left cost to make. Each is a sum over them, weighted by their counts. */
enum overhead_part {
    OVERHEAD_CALLS,
    OVERHEAD_LIBRARY, /* calls to code outside the program, whose work no profile shows */
    OVERHEAD_PARTS
};

struct late_function {
    struct code code;
    double calls;  /* made by its out-of-line body, in samples */
    double called; /* the calls that are still made to it, likewise */
    bool linked;   /* Whether it is in the binary. */
    bool profiled; /* Whether LLVM has an entry count for it. */
};

struct late_decision {
    uint32_t site; /* the plan's open site that it is about, or that exposed it */
    uint32_t callee;
    uint64_t count;
    int64_t cost, threshold;
    enum reason reason;
    bool inlined;
    bool exposed; /* The call came into the function with another that the clean-up inlined. */
};

struct cleanup {
    struct late_function *functions; /* One more, after the last, is called by the indirect calls. */
    GArray *decisions;               /* of struct late_decision; filled only when asked for */
    uint64_t inlined;
    double calls; /* still made, in samples */
    double overhead[OVERHEAD_PARTS];
    struct cleanup_work *work;
};

enum cleanup_option {
    CLEANUP_RECORD = 1,
    CLEANUP_NO_PROFILE = 2, /* decide as a build without a profile would */
};

/* One serves many runs on one graph, on one thread. */
struct cleanup *cleanup_new(const struct graph *graph);
void cleanup_free(struct cleanup *cleanup);
void cleanup_run(struct cleanup *cleanup, struct plan *plan, unsigned options);

#endif
