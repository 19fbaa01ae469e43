/*
 * The interface through which commands, views and the library read a finished run. They use only this header
 * and outcomes.h, and never look into a plan or a pipeline. scripts/check-includes enforces that.
 */
#ifndef SIM_ANALYSIS_READING_H
#define SIM_ANALYSIS_READING_H

#include "sim/analysis/frames.h"
#include "sim/analysis/outcomes.h"

/* The graph that the run used. */
const struct graph *runner_graph(const struct runner *runner);
/* The parameters that the run used, with every "auto" decided. */
const struct rules *runner_rules(const struct runner *runner);
/* Before any inlining, in samples. */
double runner_profiled_calls(const struct runner *runner);

/* A function's linkage name, or INDIRECT_NAME for NONE. */
const char *runner_name(const struct runner *runner, uint32_t function);

struct function_result {
    const char *name, *module;
    uint32_t symbol; /* the copy that the linker knows it by; NONE if it is outside the program */
    bool linked;     /* Whether the binary has this copy's body. If not, its bytes and calls are 0. */
    double text_bytes, hot_bytes;
    double calls;                         /* that it makes, in samples */
    int64_t ir_size_before, ir_size;      /* as it was written, and after the policy */
    enum optimize_for level, built_level; /* here, and in the user's build */
};

struct function_result runner_function(const struct runner *runner, uint32_t function);

/* The function whose stack frame is furthest past max-frame, or NONE. */
uint32_t runner_worst_frame(const struct runner *runner);

/* The position of a call. `trees` and `site` are the arguments for the functions in frames.h. */
struct call_site {
    const struct plan *trees;
    uint32_t site;
    uint32_t caller; /* the function that holds it */
    const struct place *place;
    uint32_t depth; /* 1 for a call that the function was written with */
    bool indirect;
    const struct variant *variant; /* of its callee; NULL if there is no body */
};

struct call_site site_of_outcome(const struct outcomes *outcomes, const struct outcome *outcome);
struct call_site site_of_decision(const struct listed_decision *listed);

struct decision_names {
    const char *caller, *callee, *module;
};

struct decision_names names_of_decision(const struct listed_decision *listed);

/* One of the policy's own decisions, as results list it. */
struct listed_decision listed_of(const struct runner *runner, const struct decision *decision);
/*
 * Returns the policy's decision on a call. If the policy never considered the call, returns one that says so.
 */
struct listed_decision listed_for_outcome(const struct outcomes *outcomes, const struct outcome *outcome);

/* Lists all the decisions that the policy itself made, in order. */
ListedDecisionArray *runner_planned_decisions(const struct runner *runner);

#endif
