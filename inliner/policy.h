/*
 * The interface of an inlining policy. A policy only decides what to inline and in which order. All the state
 * is in the plan, which it reads and changes through inliner/plan/plan.h.
 */
#ifndef INLINER_POLICY_H
#define INLINER_POLICY_H

#include "callgraph/support/error.h"
#include "inliner/params.h"

enum { POLICY_PARAM_LIMIT = 32 };

struct plan;
struct context_sizes;
struct inlinesim_policy;

struct choice;

/* Bytes of .text, and instructions executed as a share of those of a build without a profile. */
struct estimate {
    double bytes, instructions;
};

/* Callbacks that give a policy access to the estimates in sim/, which this layer cannot call directly. */
struct estimator {
    void *data;
    /* Runs the rest of the build on the plan as it stands. */
    bool (*build)(void *data, struct estimate *estimate, struct error *err);
    /* Estimates what inlining the callee's original body adds to the caller. */
    struct estimate (*move)(void *data, const struct choice *choice);
    /* Estimates the bytes of a function's original, out-of-line body. */
    double (*body_bytes)(void *data, uint32_t function);
};

typedef union DirectiveArray DirectiveArray;

/* What a policy keeps from one run to the next. It starts as all zero. */
struct policy_memory {
    void *data;
    void (*free)(void *data);
};

/* All that one run of a policy is given. */
struct policy_job {
    const struct policy *policy;
    struct plan *plan;
    const double *param;               /* the values of its own parameters */
    const struct context_sizes *sizes; /* from the profiled binary; NULL if none was given */
    const double *common;              /* the values of the common parameters, before any "auto" is decided */
    const DirectiveArray *directives;  /* the setting's `directives` */
    const struct estimator *estimator; /* NULL for the sample loader's own runs */
    const char *name;                  /* of the setting, for messages; may be NULL */
    struct policy_memory *memory; /* shared by runs whose settings differ only in max-bloat; may be NULL */
};

struct policy {
    const char *name;
    const char *summary;
    const struct param *params; /* its own, beside the common ones */
    uint32_t param_count;
    /* Several threads may call this at once, each with its own plan. Call it through policy_run(). */
    bool (*run)(const struct policy_job *job, struct error *err);
    const struct inlinesim_policy *plugin; /* NULL if it is built in */
    bool is_external;   /* It is the user's code, so its plan can be stored only as a list of calls. */
    bool is_loader;     /* It is LLVM's own sample loader, which an LTO link runs again. */
    bool ignores_cgscc; /* Whether its plan is the same for any parameters of the CGSCC inliner. */
};

/* The built-in ones, ended by NULL. */
extern const struct policy *const policies[];
extern const struct policy policy_llvm, policy_none, policy_replay, policy_priority, policy_hottest;
extern const struct policy policy_preinliner, policy_module, policy_gcc, policy_go, policy_knapsack;
extern const struct policy policy_cluster, policy_listed;

enum { LISTED_FILE }; /* the parameter of `listed` */

/* Whether a policy's name is a path: it has a slash, or ends in ".so". */
bool plugin_named(const char *name);

/* A built-in policy, or the plugin at a path. NULL on failure. */
const struct policy *policy_find(const char *name, struct error *err);

/* The one way to run a policy. It fails if the policy does, or if the plan outgrows its limit. */
bool policy_run(const struct policy_job *job, struct error *err);
/* Fails if the plan has outgrown its limit. This is for plans that were not made by policy_run(). */
bool policy_check_plan(const struct policy_job *job, struct error *err);

#endif
