/* A policy owns its loop and nothing else: it reads and changes the plan through inliner/plan.h. */
#ifndef INLINER_POLICY_H
#define INLINER_POLICY_H

#include "callgraph/error.h"
#include "inliner/params.h"

enum { POLICY_PARAM_LIMIT = 32 };

struct plan;

struct policy {
    const char *name;
    const char *summary;
    const struct param *params; /* its own, beside the common ones */
    uint32_t param_count;
    /* `param` holds the values of its own parameters. Threads call it at once, each with its own plan. */
    void (*run)(struct plan *plan, const double *param);
};

/* The built-in ones, ended by NULL. */
extern const struct policy *const policies[];
extern const struct policy policy_llvm, policy_none, policy_replay, policy_priority, policy_hottest;
extern const struct policy policy_cluster;

/* NULL, with an error that names the nearest, if there is no such policy. */
const struct policy *policy_find(const char *name, struct error *err);

#endif
