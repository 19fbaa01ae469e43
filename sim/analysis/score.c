#include "sim/analysis/score.h"

#include "inliner/plan/choices.h"

bool score_plan(struct runner *planned, struct runner *other, struct score *score, struct error *err)
{
    if (!runner_plan(other, &planned->setting, err))
        return false;
    const struct totals own = *runner_plan_totals(planned), replanned = *runner_plan_totals(other);
    runner_start(other, &planned->applied);
    plan_repeat(planned->plan, other->plan);
    *score = (struct score){
        .planned_share = planned->plan->calls > 0 ? own.calls_removed / planned->plan->calls : 0,
        .calls = round(other->plan->calls),
        .calls_removed = round(MAX(plan_live_calls_removed(other->plan), 0)),
        .replanned = replanned.calls_removed,
        .replanned_ir_growth = replanned.ir_growth,
    };
    return true;
}
