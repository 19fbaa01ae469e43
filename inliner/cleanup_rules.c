/* The bottom-up inliner's verdict (updateThreshold and shouldBeDeferred, LLVM 19). */
#include "inliner/cleanup_parts.h"

enum { OPTSIZE_THRESHOLD = 50, MINSIZE_THRESHOLD = 5, DEFERRAL_SCALE = 2 };

struct threshold {
    int64_t value;
    bool bonuses, hot;
};

/* A call to the function being worked on. Its cost and the function's move together. */
struct margin {
    int64_t threshold, extra_cost;
};

bool call_is_cold(const struct cleanup_work *work, uint32_t caller, const struct late_call *call)
{
    if (work->options & CLEANUP_NO_PROFILE)
        return call->rare;
    return call->counted ? call->weight <= (double)work->plan->rules.cold_count
                         : work->cleanup->functions[caller].profiled;
}

static struct threshold by_callee(const struct cleanup_work *work, uint32_t callee, int64_t value)
{
    const struct rules *rules = &work->plan->rules;
    bool profiled = work->cleanup->functions[callee].profiled;
    double entries = work->functions[callee].entries_left;
    if (profiled && entries >= (double)rules->hot_count)
        return (struct threshold){MAX(value, rules_integer(rules, P_HINT_THRESHOLD)), true, false};
    if (work->traits[callee].flags & FUNCTION_COLD || (profiled && entries <= (double)rules->cold_count))
        return (struct threshold){MIN(value, rules_integer(rules, P_COLD_CALLEE_THRESHOLD)), false, false};
    return (struct threshold){value, true, false};
}

static struct threshold threshold_for(const struct cleanup_work *work, uint32_t caller,
                                      const struct late_call *call)
{
    const struct rules *rules = &work->plan->rules;
    uint32_t flags = work->traits[caller].flags;
    int64_t value = rules_integer(rules, P_INLINE_THRESHOLD);
    if (call->dead_end)
        return (struct threshold){0, false, false};
    if (rules->size_threshold && flags & (FUNCTION_OPTSIZE | FUNCTION_MINSIZE))
        value = MIN(value, flags & FUNCTION_MINSIZE ? MINSIZE_THRESHOLD : OPTSIZE_THRESHOLD);
    if (flags & FUNCTION_MINSIZE)
        return (struct threshold){value, true, false};
    if (work->traits[call->callee].flags & FUNCTION_INLINE_HINT)
        value = MAX(value, rules_integer(rules, P_HINT_THRESHOLD));
    if (call->counted && call->weight >= (double)rules->hot_count && !(flags & FUNCTION_OPTSIZE))
        return (struct threshold){rules_integer(rules, P_HOT_CALLSITE_THRESHOLD), true, true};
    if (call_is_cold(work, caller, call))
        return (struct threshold){MIN(value, rules_integer(rules, P_COLD_CALLSITE_THRESHOLD)), false, false};
    return by_callee(work, call->callee, value);
}

static bool is_last_call(const struct cleanup_work *work, uint32_t callee)
{
    return work->traits[callee].linkage == LINKAGE_LOCAL && work->functions[callee].uses == 1;
}

static void note_outer_calls(struct cleanup_work *work, uint32_t id)
{
    const struct traits *function = &work->traits[id];
    work->margins_of = id;
    g_array_set_size(work->margins, 0);
    if (function->linkage != LINKAGE_LOCAL && function->linkage != LINKAGE_ONCE)
        return;
    for (uint32_t i = work->functions[id].callers; i != NONE; i = ELEMENTS(work->same_callee, uint32_t)[i]) {
        const struct late_call *call = &ELEMENTS(work->first_calls, struct late_call)[i];
        struct threshold threshold = threshold_for(work, plan_root(work->plan, call->site), call);
        struct margin margin = {threshold.value,
                                (int64_t)call->variant->late_cost - function->variants[0].late_cost};
        margin.extra_cost -= threshold.bonuses && is_last_call(work, id) ? COST_LAST_CALL_BONUS : 0;
        if (call->variant->verdict == VERDICT_BY_COST)
            g_array_append_val(work->margins, margin);
    }
}

/* Whether to leave a call alone so that its caller stays small enough to be inlined itself. */
static bool deferred(struct cleanup_work *work, uint32_t caller, int64_t cost, int64_t caller_cost)
{
    if (work->margins_of != caller)
        note_outer_calls(work, caller);
    uint32_t uses = work->functions[caller].uses;
    bool would_vanish =
        work->traits[caller].linkage == LINKAGE_LOCAL && uses > 1 && uses == work->margins->len;
    int64_t total = 0, prevented = 0;
    for (guint i = 0; i < work->margins->len; i++) {
        const struct margin *margin = &ELEMENTS(work->margins, struct margin)[i];
        int64_t outer = caller_cost + margin->extra_cost;
        would_vanish &= outer < margin->threshold;
        if (outer < margin->threshold && margin->threshold - outer < cost) {
            total += outer + cost;
            prevented++;
        }
    }
    return prevented && total - (would_vanish ? COST_LAST_CALL_BONUS : 0) < cost * DEFERRAL_SCALE;
}

static enum reason reason_by_cost(struct cleanup_work *work, uint32_t caller, const struct late_call *call,
                                  const struct piece *piece, struct late_decision *decision)
{
    struct threshold threshold = threshold_for(work, caller, call);
    bool straight = !piece->branches && threshold.bonuses && !(work->traits[caller].flags & FUNCTION_MINSIZE);
    bool last = threshold.bonuses && is_last_call(work, call->callee);
    decision->threshold = threshold.value + (straight ? threshold.value / 2 : 0);
    decision->cost = (piece->cost - (last ? COST_LAST_CALL_BONUS : 0)) * (1 << call->doublings);
    if (decision->cost >= MAX(decision->threshold, 1))
        return REASON_TOO_COSTLY;
    if (last)
        return REASON_LAST_CALL;
    return threshold.hot ? REASON_HOT : REASON_CHEAP;
}

/* Calls that are always inlined can double a function at every level. No compiler would finish that. */
static bool too_large_to_follow(const struct cleanup_work *work, const struct piece *piece)
{
    return ABS(piece->cost) > INT32_MAX || piece->code.parts[CODE_COPIES] > (float)PLAN_SITE_LIMIT ||
           (uint64_t)work->calls->len + work->priced_calls->len + piece->calls.count > PLAN_SITE_LIMIT;
}

struct late_decision judge_late_call(struct cleanup_work *work, uint32_t caller, const struct late_call *call,
                                     int64_t cost_so_far)
{
    struct late_decision decision = {call->site, call->callee, count_from_real(call->weight),
                                     NO_FIGURE,  NO_FIGURE,    .reason = REASON_NEVER};
    if (call->variant->verdict == VERDICT_NEVER)
        return decision;
    const struct piece *piece = call->callee == caller ? NULL : piece_of_callee(work, call);
    if (!piece || piece->recursive)
        decision.reason = REASON_RECURSIVE;
    else if (too_large_to_follow(work, piece))
        decision.reason = REASON_SIZE_LIMIT;
    else if (call->variant->verdict == VERDICT_ALWAYS)
        decision.reason = REASON_ALWAYS;
    else
        decision.reason = reason_by_cost(work, caller, call, piece, &decision);
    if (decision.reason < REASON_COLD && decision.cost > 0 &&
        deferred(work, caller, decision.cost, cost_so_far))
        decision.reason = REASON_DEFERRED;
    decision.inlined = decision.reason < REASON_COLD;
    return decision;
}
