/* Compares a run's inlinings with those that a compiler really made. */
#ifndef SIM_VERIFY_AGREEMENT_H
#define SIM_VERIFY_AGREEMENT_H

#include "callgraph/program/remarks.h"
#include "sim/analysis/outcomes.h"

/* The first inlining in a function that only one side made. */
struct divergence {
    const char *function, *callee, *chain, *cause;
    bool by_compiler;
    uint32_t differences; /* how many inlinings in the function only one side made */
};
DEFINE_ARRAY(DivergenceArray, struct divergence);

struct agreement {
    uint32_t real, simulated, common;
    double score;                 /* F1 over callee, caller and the whole chain of call sites */
    double pair_score;            /* F1 over callee and caller alone */
    double distinct_score;        /* F1 over callee and caller, with each pair counted once */
    bool same_order;              /* Whether every function has the same inlinings in the same order. */
    DivergenceArray *divergences; /* most differences first */
    GStringChunk *strings;
};

enum step_set { STEPS_COMPILE = 1 << AT_COMPILE, STEPS_LINK = 1 << AT_LINK };

/*
 * Compares one inliner's inlinings at a set of steps. If the build has only one step, all remarks belong to
 * it.
 */
struct agreement agreement_measure(const struct outcomes *outcomes, const struct remarks *remarks,
                                   enum inliner inliner, unsigned steps);

/* The steps for which there is any remark of that inliner. */
unsigned remarks_steps(const struct outcomes *outcomes, const struct remarks *remarks, enum inliner inliner);
void agreement_clear(struct agreement *agreement);

#endif
