/* The two policies that have no rule of their own. */
#include "inliner/plan/plan.h"
#include "inliner/policy.h"

static void run_llvm(struct plan *plan, const double *param)
{
    (rules_flag(&plan->rules, P_PRIORITIZED) ? &policy_priority : &policy_replay)->run(plan, param);
}

static void run_none(struct plan *plan G_GNUC_UNUSED, const double *param G_GNUC_UNUSED)
{
}

const struct policy policy_llvm = {
    .name = "llvm",
    .summary = "what LLVM 19 does for this kind of profile: priority for CSSPGO, replay for AutoFDO",
    .run = run_llvm,
    .ignores_cleanup = true,
};

const struct policy policy_none = {
    .name = "none",
    .summary = "inlines nothing, and leaves every call to the clean-up",
    .run = run_none,
    .ignores_cleanup = true,
};
