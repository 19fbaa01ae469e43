/* The registry: a new policy is one file in policies/ and one entry here. */
#include "inliner/policy.h"

#include "callgraph/support/nearest.h"
#include "inliner/plan/plan.h"
#include "inliner/policies/plugin.h"

const struct policy *const policies[] = {
    &policy_llvm,       &policy_none,   &policy_replay, &policy_priority, &policy_hottest,
    &policy_preinliner, &policy_module, &policy_gcc,    &policy_go,       &policy_knapsack,
    &policy_cluster,    &policy_listed, NULL,
};

const struct policy *policy_find(const char *name, struct error *err)
{
    if (plugin_named(name))
        return plugin_load(name, err);
    struct nearest nearest = {.typed = name};
    for (size_t i = 0; policies[i]; i++) {
        if (!g_ascii_strcasecmp(name, policies[i]->name))
            return policies[i];
        nearest_offer(&nearest, policies[i]->name);
    }
    error_format(err, NULL, 0,
                 "there is no policy \"%s\"; the nearest is \"%s\", and `inlinesim policies` lists them all",
                 name, nearest.best);
    return NULL;
}

bool policy_run(const struct policy_job *job, struct error *err)
{
    return job->policy->run(job, err) && policy_check_plan(job, err);
}

bool policy_check_plan(const struct policy_job *job, struct error *err)
{
    return !job->plan->overflowed ||
           error_set(err,
                     "the policy %s made over %u calls by inlining, which is the limit; give it a max-bloat",
                     job->name ? job->name : job->policy->name, plan_site_limit(job->plan->graph));
}
