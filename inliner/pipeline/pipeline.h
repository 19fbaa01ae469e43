/*
 * All that a build does once a policy has made its plan:
 *
 *   each module:  sample loader (the plan) -> CGSCC inliner -> object
 *   with LTO:     objects -> import -> sample loader -> promotion -> CGSCC inliner -> object
 *   the linker:   objects -> the functions that are left
 *
 * The policy's plan is only read. Each step of each module is a job (object.h), and the trees that the jobs
 * leave are gathered in a plan of the pipeline's own. The profile's contexts are then run through those.
 */
#ifndef INLINER_PIPELINE_PIPELINE_H
#define INLINER_PIPELINE_PIPELINE_H

#include "inliner/plan/plan.h"
#include "inliner/policy.h"

/* A function or a variable as one step leaves it in one module. */
struct object_body {
    uint32_t function, module;
    struct plan_function state; /* Its `instance` is its tree, or NONE for a variable. */
    struct span uses;           /* in the pipeline's list of them */
    uint32_t next;              /* another module's copy from the same step, or NONE */
    enum lto_step step;
    uint64_t digest; /* of its tree, if a link is to come */
};
DEFINE_ARRAY(ObjectBodyArray, struct object_body);

/* A function of the program, in the binary. */
struct final_function {
    uint32_t body;                        /* the last that any step made of it, or NONE */
    double calls;                         /* made by its out-of-line body, in samples */
    double trivial_calls, indirect_calls; /* among those */
    double called;                        /* the calls that are still made to it, likewise */
    double samples;                       /* that its body holds, with all that is inlined into it */
    bool linked;                          /* Whether it is in the binary. */
};

/* A tree that a step began with, whether or not it lasted. */
struct started_tree {
    uint32_t function, module, instance;
    uint32_t known_as; /* the function, or the alias that it was imported under */
    enum lto_step step;
};
DEFINE_ARRAY(StartedTreeArray, struct started_tree);

/* The instructions that an instance's contexts would execute at each level, if it were compiled by itself. */
struct instance_work {
    float at[MEASURED_LEVELS];
};
DEFINE_ARRAY(InstanceWorkArray, struct instance_work);

struct pipeline {
    struct plan *plan; /* After a run, a site's weight is the calls that really pass it. */
    ObjectBodyArray *bodies;
    StartedTreeArray *trees; /* if it records */
    struct final_function
        *functions; /* by definition; one more, after the last, is called by the indirect calls */
    uint32_t *
        flow_sites; /* if it records: for each flow, the site that most of it passes in the binary, or NONE */
    DoubleArray
        *instance_samples; /* if it records: of double, the samples that each instance of `plan` holds */
    InstanceWorkArray *instance_work; /* for each instance of `plan` */
    uint64_t cgscc_inlined;
    uint64_t link_inlined, link_promoted; /* by LLVM's sample loader at the link */
    double calls;                         /* still made, in samples */
    double outside_calls;                 /* those of them that no site of the binary is known for */
    uint32_t jobs, jobs_run;              /* The objects of the rest were there from the run before. */
    struct pipeline_work *work;
};

struct pipeline_options {
    /* The sample loader that a link runs. With NULL, it follows the plan, as it would an exported profile. */
    const struct policy *loader;
    bool profile;         /* Whether the build has one. */
    bool profiling_flags; /* Without one: whether it is compiled for profiling, as with pseudo probes. */
    bool record;          /* Whether to keep the CGSCC inliner's decisions. */
    bool keep; /* Whether to keep each module's object for the next run, which doubles their memory. */
};

/* One serves many runs on one graph, one at a time. Each uses the threads that OpenMP has to spare. */
struct pipeline *pipeline_new(const struct graph *graph);
void pipeline_free(struct pipeline *pipeline);

/* It fails if the trees outgrow plan_site_limit(). */
bool pipeline_run(struct pipeline *pipeline, struct plan *planned, struct pipeline_options options,
                  struct error *err);

static inline struct object_body *pipeline_body(const struct pipeline *pipeline, uint32_t index)
{
    return &pipeline->bodies->at[index];
}

/* The entry that the linker knows a callee by; NONE if it is outside the program. */
static inline uint32_t pipeline_symbol(const struct pipeline *pipeline, uint32_t function)
{
    const struct graph_function *functions = pipeline->plan->graph->functions;
    return functions[functions[function].body].definition;
}

/* The tree that a call to a function enters, or NONE. It takes NONE too. */
static inline uint32_t pipeline_tree(const struct pipeline *pipeline, uint32_t function)
{
    uint32_t symbol = function == NONE ? NONE : pipeline_symbol(pipeline, function);
    uint32_t body = symbol == NONE ? NONE : pipeline->functions[symbol].body;
    return body == NONE ? NONE : pipeline_body(pipeline, body)->state.instance;
}

#endif
