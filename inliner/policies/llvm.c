/* The policies `llvm` and `none`, which both delegate to `priority` or `replay`. */
#include "inliner/plan/plan.h"
#include "inliner/policy.h"

static bool run_llvm(const struct policy_job *job, struct error *err)
{
    return (rules_flag(&job->plan->rules, P_PRIORITIZED) ? &policy_priority : &policy_replay)->run(job, err);
}

/*
 * The loader still runs, because later passes need the counts that it writes on the calls. Its refusals are
 * not recorded, since it refuses every call.
 */
static bool run_none(const struct policy_job *job, struct error *err)
{
    double disabled = job->plan->rules.values[P_DISABLE_INLINING];
    bool muted = job->plan->muted;
    job->plan->rules.values[P_DISABLE_INLINING] = 1;
    job->plan->muted = true;
    bool ok = run_llvm(job, err);
    job->plan->muted = muted;
    job->plan->rules.values[P_DISABLE_INLINING] = disabled;
    return ok;
}

const struct policy policy_llvm = {
    .name = "llvm",
    .summary = "what LLVM 19 does for this kind of profile: priority for CSSPGO, replay for AutoFDO",
    .run = run_llvm,
    .is_loader = true,
    .ignores_cgscc = true,
};

const struct policy policy_none = {
    .name = "none",
    .summary = "inlines nothing, and leaves every call to the CGSCC inliner",
    .run = run_none,
    .is_loader = true,
    .ignores_cgscc = true,
};
