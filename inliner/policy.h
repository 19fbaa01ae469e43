/* A policy owns its loop and nothing else: it reads and changes the plan through inliner/plan/plan.h. */
#ifndef INLINER_POLICY_H
#define INLINER_POLICY_H

#include "callgraph/support/error.h"
#include "inliner/params.h"

enum { POLICY_PARAM_LIMIT = 32 };

struct plan;
struct context_sizes;
struct inlinesim_policy;

/* All that one run of a policy is given. */
struct policy_job {
    const struct policy *policy;
    struct plan *plan;
    const double *param;
    const struct context_sizes *sizes; /* from the profiled binary; NULL if none was given */
};

struct policy {
    const char *name;
    const char *summary;
    const struct param *params; /* its own, beside the common ones */
    uint32_t param_count;
    /* `param` holds the values of its own parameters. Threads call it at once, each with its own plan. */
    void (*run)(struct plan *plan, const double *param);
    /* In its place, for a policy that needs more or that can fail. */
    bool (*run_job)(const struct policy_job *job, struct error *err);
    const struct inlinesim_policy *plugin; /* NULL if it is built in */
    bool ignores_cleanup; /* Whether its plan is the same for any parameters of the clean-up. */
};

/* The built-in ones, ended by NULL. */
extern const struct policy *const policies[];
extern const struct policy policy_llvm, policy_none, policy_replay, policy_priority, policy_hottest;
extern const struct policy policy_preinliner, policy_module, policy_gcc, policy_go, policy_knapsack;
extern const struct policy policy_cluster;

/* A built-in policy, or the plugin at a path. NULL on failure. */
const struct policy *policy_find(const char *name, struct error *err);

bool policy_run(const struct policy_job *job, struct error *err);

#endif
