#include "sim/analysis/score.h"

#include "inliner/plan/choices.h"

/* Both plans are of one program, so the same steps in the same order give the same site numbers. */
static void repeat_steps(const struct plan *from, struct plan *to)
{
    for (guint i = 0; i < from->history->len; i++) {
        uint32_t index = ELEMENTS(from->history, uint32_t)[i];
        const struct site *site = &from->sites[index];
        if (index < to->site_count)
            plan_inline(to, index, BODY_ORIGINAL);
        else
            plan_promote(to, from->instances[site->instance].first_site + site->call, site->callee);
    }
}

bool score_plan(const struct runner *planned, struct runner *other, struct score *score, struct error *err)
{
    if (!runner_run(other, &planned->setting, err))
        return false;
    runner_start(other, &planned->setting);
    repeat_steps(planned->plan, other->plan);
    *score = (struct score){
        .planned_share = planned->plan->calls > 0 ? planned->totals.calls_removed / planned->plan->calls : 0,
        .calls = round(other->plan->calls),
        .calls_removed = round(MAX(plan_live_calls_removed(other->plan), 0)),
        .replanned = other->totals.calls_removed,
        .replanned_ir_growth = other->totals.ir_growth,
    };
    return true;
}
