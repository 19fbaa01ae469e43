/* Sets a plan against what a compiler really inlined. */
#ifndef SIM_AGREEMENT_H
#define SIM_AGREEMENT_H

#include "callgraph/remarks.h"
#include "inliner/plan/plan.h"

/* The first inlining in a function that only one side made. */
struct divergence {
    const char *function, *callee, *chain, *cause;
    bool by_compiler;
    uint32_t differences; /* how many such the function has */
};

struct agreement {
    uint32_t real, simulated, common;
    double score;        /* F1 over callee, caller and the whole chain of call sites */
    bool same_order;     /* Whether every function has the same inlinings in the same order. */
    GArray *divergences; /* of struct divergence, most differences first */
    GStringChunk *strings;
};

struct agreement agreement_measure(const struct plan *plan, const struct remarks *remarks);
void agreement_clear(struct agreement *agreement);

#endif
