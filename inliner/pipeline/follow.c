/*
 * A plan for the whole program reaches a build as a nested profile, and the sample loader follows its marks
 * at both steps. So the link walks each function's tree beside the plan's, and inlines what the compile step
 * could not.
 */
#include "inliner/pipeline/object.h"

struct twins {
    uint32_t built, planned; /* instances */
};
DEFINE_ARRAY(TwinsArray, struct twins);

static bool can_inline(struct plan *plan, uint32_t site)
{
    return !plan->sites[site].aliased && plan_price(plan, site, BODY_CURRENT).verdict != VERDICT_NEVER;
}

static void follow_site(struct plan *plan, uint32_t call, const struct site *wanted, TwinsArray *pending)
{
    uint32_t callee = wanted->callee == NONE ? NONE : plan->graph->functions[wanted->callee].body;
    uint32_t site = plan_site_in(plan, plan->sites[call].instance, plan->sites[call].call, callee);
    enum reason ignored = REASON_NEVER;
    if (wanted->is_promotion && wanted->state == SITE_INLINED && plan->sites[site].callee == NONE &&
        plan_can_promote(plan, site, callee, &ignored))
        site = plan_promote(plan, site, callee);
    if (plan->sites[site].callee != callee)
        return;
    if (wanted->counted) {
        plan->sites[site].count = wanted->count;
        plan->sites[site].counted = true;
    }
    if (wanted->state == SITE_INLINED && plan->sites[site].state == SITE_OPEN && can_inline(plan, site))
        plan_inline(plan, site, BODY_CURRENT);
    if (wanted->state == SITE_INLINED && plan->sites[site].state == SITE_INLINED)
        array_push(pending, (struct twins){plan->sites[site].inlined, wanted->inlined});
}

void follow_plan(struct plan *plan, uint32_t function, const struct plan *planned, uint32_t tree)
{
    if (plan->functions[function].alias != NONE)
        return;
    plan->functions[function].entry_count = planned->functions[tree].entry_count;
    g_autoptr(TwinsArray) pending = array_new(TwinsArray);
    array_push(pending, (struct twins){plan->functions[function].instance, tree});
    while (pending->len) {
        struct twins twins = array_pop(pending);
        uint32_t calls = plan_facts(plan, plan->instances[twins.built].function)->call_count;
        if (calls != plan_facts(planned, planned->instances[twins.planned].function)->call_count)
            continue;
        for (uint32_t call = 0; call < calls; call++) {
            uint32_t built = plan->instances[twins.built].first_site + call;
            for (uint32_t site = planned->instances[twins.planned].first_site + call; site != NONE;
                 site = planned->sites[site].promoted)
                if (plan->sites[built].state != SITE_FOLDED && planned->sites[site].state != SITE_FOLDED)
                    follow_site(plan, built, &planned->sites[site], pending);
        }
    }
}
