/*
 * All that a build does once a policy has made its plan:
 *
 *   each module:  sample loader (the plan) -> CGSCC inliner -> object
 *   with LTO:     objects -> import -> sample loader -> promotion -> CGSCC inliner -> object
 *   the linker:   objects -> the functions that are left
 *
 * The plan is only read. Each step of each module is a job (object.h) whose result is a set of immutable
 * trees. The profile's contexts are then run through the trees that the linker keeps.
 *
 * A pipeline remembers its earlier runs, and redoes only the jobs and the trees that a new request changes.
 */
#ifndef INLINER_PIPELINE_PIPELINE_H
#define INLINER_PIPELINE_PIPELINE_H

#include "inliner/plan/plan.h"
#include "inliner/policy.h"

/* A function or a variable as one step leaves it in one module. */
struct object_body {
    struct ir_body ir; /* A variable has no tree. */
    uint64_t entry_count;
    int64_t size; /* in IR instructions */
    uint32_t function, module;
    struct span uses; /* in the pipeline's list of them */
    uint32_t next;    /* another module's copy from the same step, or NONE */
    uint8_t step;     /* an enum lto_step */
    uint8_t linkage;  /* an enum linkage */
    bool profiled;
};
DEFINE_ARRAY(ObjectBodyArray, struct object_body);

/* A function of the program, in the binary. Calls are in samples. */
struct final_function {
    uint32_t body;                        /* the last that any step made of it, or NONE */
    uint32_t first_work;                  /* in `instance_work`; NONE if no context runs in it */
    double calls;                         /* made by its out-of-line body */
    double trivial_calls, indirect_calls; /* among those */
    double called;                        /* the calls that are still made to it */
    double samples;                       /* that its body holds, with all that is inlined into it */
    bool linked;                          /* Whether it is in the binary. */
};

/* The instructions that an instance's contexts would execute at each level, if it were compiled by itself. */
struct instance_work {
    float at[MEASURED_LEVELS];
};
DEFINE_ARRAY(InstanceWorkArray, struct instance_work);

struct pipeline {
    const struct graph *graph;
    const struct rules *rules;
    struct tree_store *store; /* for the thread that runs it to cache more about the trees */
    uint8_t *levels;          /* of enum optimize_for: what each function is compiled for */
    ObjectBodyArray *bodies;
    /* By definition. One more, after the last, stands for the targets of indirect calls. */
    struct final_function *functions;
    InstanceWorkArray
        *instance_work; /* for each function in which a context runs: one for each of its instances */
    uint64_t cgscc_inlined;
    uint64_t link_inlined, link_promoted; /* by LLVM's sample loader at the link */
    double calls;                         /* still made, in samples */
    double outside_calls;                 /* those of them that no site of the binary is known for */
    uint32_t jobs, jobs_run;              /* The objects of the rest were in the cache. */
    uint64_t visits_run;                  /* by the CGSCC inliner in those jobs, and not from its traces */
    uint64_t version; /* It changes with any of the above but `rules`, the jobs and the visits. */
    struct pipeline_work *work;
};

/* Which decisions a run keeps. */
enum detail {
    DETAIL_TOTALS, /* none; this is for many runs, so each keeps all that could speed up the next */
    DETAIL_LOADER, /* those of the sample loader at the link */
    DETAIL_ALL,    /* the CGSCC inliner's too, with the trees that did not last and each copy's reason */
};

struct pipeline_request {
    const struct rules *rules;
    const struct plan *plan; /* It must be annotated. NULL for a build without a profile. */
    uint64_t plan_version;   /* Two requests with the same must have the same trees and annotations. */
    /* The sample loader that a link runs. With NULL, it follows the plan, as it would an exported profile. */
    const struct policy *loader;
    bool
        profiling_flags; /* Without a profile: whether it is compiled for profiling, as with pseudo probes. */
    enum detail detail;
};

/* One serves many runs on one graph, one at a time. Each uses the threads that OpenMP has to spare. */
struct pipeline *pipeline_new(const struct graph *graph);
void pipeline_free(struct pipeline *pipeline);

/* It fails if the trees outgrow plan_site_limit(). */
bool pipeline_run(struct pipeline *pipeline, const struct pipeline_request *request, struct error *err);

/* Frees the last run's trees and all that is cached. Nothing may be read until the next run. */
void pipeline_forget(struct pipeline *pipeline);

/*
 * Replaces the last run's counts of calls and work with those that another profile gives in the same binary.
 * `graph` must be of the same program. Its own graph brings the counts back.
 */
void pipeline_count_calls_in(struct pipeline *pipeline, const struct graph *graph);

static inline struct object_body *pipeline_body(const struct pipeline *pipeline, uint32_t index)
{
    return &pipeline->bodies->at[index];
}

/* The entry that the linker knows a callee by; NONE if it is outside the program. */
static inline uint32_t pipeline_symbol(const struct pipeline *pipeline, uint32_t function)
{
    return pipeline->graph->linker_symbols[function];
}

/* The body that the binary has for a function that is linked. */
static inline const struct object_body *pipeline_linked_body(const struct pipeline *pipeline, uint32_t symbol)
{
    return pipeline_body(pipeline, pipeline->functions[symbol].body);
}

static inline enum optimize_for pipeline_level(const struct pipeline *pipeline, uint32_t function)
{
    return pipeline->levels[function];
}

/* The work of one instance of a function's tree. */
static inline struct instance_work pipeline_work_of(const struct pipeline *pipeline, uint32_t symbol,
                                                    uint32_t instance)
{
    uint32_t first = pipeline->functions[symbol].first_work;
    return first == NONE ? (struct instance_work){0} : pipeline->instance_work->at[first + instance];
}

#endif
