/*
 * Predicts the counts that the sample loader writes on calls when it follows an exported plan. The plan
 * reaches the build as a nested profile, so the loader finds at each call the samples that the plan has
 * there.
 */
#include "inliner/plan/choices.h"

void plan_set_targets(struct plan *plan, uint32_t index, const CallTargetArray *targets, double total)
{
    if (!targets->len || total < 1)
        return;
    struct value_profile profile;
    for (guint i = 0; i < VALUE_PROFILE_TARGETS; i++) {
        const struct call_target *target = i < targets->len ? &targets->at[i] : NULL;
        profile.names[i] = target ? target->name : NONE;
        profile.shares[i] = target ? (float)(target->weight / total) : 0;
    }
    struct site *site = &plan->sites[index];
    site->targets = plan->value_profiles->len;
    site->count = (uint32_t)MIN(total, UINT32_MAX);
    site->counted = true;
    array_push(plan->value_profiles, profile);
}

void plan_annotate(struct plan *plan)
{
    g_autofree bool *sampled = plan_sampled_functions(plan);
    array_resize(plan->value_profiles, 0);
    for (uint32_t f = 0; f < plan->graph->program->function_count; f++) {
        /*
         * A changed function is exported with a profile even if it has no samples, because marks are stored
         * in the profile. That makes the function cold.
         */
        plan->functions[f].profiled = sampled[f] || plan->functions[f].changes;
        plan->functions[f].digest = 0;
        plan->functions[f].entry_count = count_from_real(plan->functions[f].entries);
    }
    for (uint32_t index = 0; index < plan->site_count; index++) {
        struct site *site = &plan->sites[index];
        site->counted = site->weight >= 1 && sampled[plan_root(plan, index)];
        site->count = site->counted ? (uint32_t)MIN(site->weight, UINT32_MAX) : 0;
        site->targets = NONE;
        if (site->counted && site->callee == NONE) {
            g_autoptr(CallTargetArray) targets = plan_targets(plan, index);
            plan_set_targets(plan, index, targets, site->weight);
        }
    }
    plan->annotated = true;
}
