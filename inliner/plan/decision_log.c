#include "inliner/plan/decision_log.h"

void decision_log_clear(struct decision_log *log)
{
    array_clear(&log->decisions);
    array_clear(&log->steps);
    array_clear(&log->standing);
}

uint32_t decision_log_depth(const struct decision_log *log, const struct decision *decision)
{
    uint32_t depth = 0;
    while (log->steps.at[decision->site + depth].promotion != NONE)
        depth++;
    return depth;
}

static struct path_step step_to(const struct plan *plan, uint32_t index)
{
    const struct site *site = &plan->sites[index];
    struct path_step step = {site->call, 0};
    for (uint32_t at = plan->instances[site->instance].first_site + site->call; at != index;
         at = plan->sites[at].promoted)
        step.promotion++;
    return step;
}

void decision_log_take(struct decision_log *log, struct plan *plan)
{
    for (uint32_t i = 0; i < plan->decisions->len; i++) {
        const struct decision *decision = &plan->decisions->at[i];
        /* An indirect call has a decision for each of its targets. */
        if (plan->sites[decision->site].callee == NONE || plan->sites[decision->site].decision == i)
            array_push(&log->standing, log->decisions.len);
        decision_log_add(log, *decision);
        for (uint32_t site = decision->site; site != NONE; site = plan_site_above(plan, site))
            array_push(&log->steps, step_to(plan, site));
        decision_log_end_path(log, plan_root(plan, decision->site));
    }
    plan->decisions->len = 0;
}

void decision_log_replay(const struct decision_log *log, struct plan *plan, const uint32_t *roots)
{
    for (uint32_t i = 0; i < log->decisions.len; i++) {
        struct decision decision = log->decisions.at[i];
        const struct path_step *first = &log->steps.at[decision.site];
        const struct path_step *step = first + decision_log_depth(log, &decision);
        bool folded = false;
        for (uint32_t instance = roots[step->call]; step-- > first;
             instance = plan->sites[decision.site].inlined) {
            decision.exposed |= decision.inliner == BY_CGSCC && plan->instances[instance].inliner == BY_CGSCC;
            decision.site = plan->instances[instance].first_site + step->call;
            for (uint32_t promotion = 0; promotion < step->promotion; promotion++)
                decision.site = plan->sites[decision.site].promoted;
            folded |= plan->sites[decision.site].state == SITE_FOLDED;
        }
        /* A call that was folded afterwards has no annotation left to give it its count. */
        if (folded && decision.inliner == BY_CGSCC)
            plan->sites[decision.site].count = (uint32_t)decision.count;
        plan_record(plan, decision);
    }
}
