#include "sim/analysis/score.h"

#include "inliner/plan/choices.h"

bool score_plan(const struct runner *planned, struct runner *other, struct score *score, struct error *err)
{
    if (!runner_run(other, &planned->setting, err))
        return false;
    runner_start(other, &planned->applied);
    plan_repeat(planned->plan, other->plan);
    *score = (struct score){
        .planned_share = planned->plan->calls > 0 ? planned->totals.calls_removed / planned->plan->calls : 0,
        .calls = round(other->plan->calls),
        .calls_removed = round(MAX(plan_live_calls_removed(other->plan), 0)),
        .replanned = other->totals.calls_removed,
        .replanned_ir_growth = other->totals.ir_growth,
    };
    return true;
}
