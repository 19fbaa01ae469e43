/* Makes the hot targets of indirect calls direct (IndirectCallPromotion, LLVM 19). */
#include "inliner/cgscc/parts.h"

/* The share that a target needs, in percent, of what is left of the call's count and of all of it. */
#define PERCENT_OF_REST 30.0
#define PERCENT_OF_ALL 5.0

static unsigned worthwhile_targets(const struct value_profile *profile)
{
    unsigned count = 0;
    for (double rest = 1; count < VALUE_PROFILE_TARGETS && profile->names[count] != NONE;
         rest -= profile->shares[count++])
        if ((double)profile->shares[count] * 100 < MAX(rest * PERCENT_OF_REST, PERCENT_OF_ALL))
            break;
    return count;
}

static void promote_targets(struct plan *plan, uint32_t index)
{
    const struct value_profile profile = plan->value_profiles->at[plan->sites[index].targets];
    double all = plan->sites[index].count;
    for (unsigned i = 0; i < worthwhile_targets(&profile); i++) {
        double count = MIN(round(all * profile.shares[i]), plan->sites[index].count);
        uint32_t target = plan_symbol(plan, plan_root(plan, index), profile.names[i]);
        if (!plan_target_fits(plan, index, target))
            break;
        if (plan_promoted_to(plan, index, target))
            continue;
        uint32_t direct = plan_promote(plan, index, target);
        plan->sites[direct].count = (uint32_t)count;
        plan->sites[direct].counted = true;
        plan->sites[index].count -= (uint32_t)count;
    }
    plan->sites[index].targets = NONE;
}

/* A count can be both hot and cold, and from LLVM 22 on it is then passed over. */
static bool is_hot(struct cgscc *cgscc, uint64_t count)
{
    const struct rules *rules = &cgscc->plan->rules;
    return answer_hot(cgscc->answers, rules, count) &&
           (rules->build.release < 22 || !answer_cold(cgscc->answers, rules, count));
}

void cgscc_promote(struct cgscc *cgscc)
{
    struct plan *plan = cgscc->plan;
    for (guint m = 0; m < cgscc->module->members->len; m++) {
        const struct plan_function *function = &plan->functions[ir_member(cgscc->module, m)->function];
        if (function->instance == NONE || !function->profiled)
            continue;
        plan_list_sites(plan, function->instance, array_resize(cgscc->exposed, 0));
        for (guint i = 0; i < cgscc->exposed->len; i++) {
            uint32_t index = cgscc->exposed->at[i];
            const struct site *site = &plan->sites[index];
            if (site->callee == NONE && site->targets != NONE && is_hot(cgscc, site->count))
                promote_targets(plan, index);
        }
    }
}
