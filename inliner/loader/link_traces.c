/*
 * Traces of an LTO link. The result there is a function's new body, which a trace hands to the plan's host
 * with no inlining at all. The only other effect is on the uses of its callees.
 */
#include "callgraph/containers/hash.h"
#include "inliner/loader/trace_parts.h"
#include "inliner/plan/freeze.h"

uint64_t link_body_key(const struct plan *plan, uint32_t function)
{
    if (plan->functions[function].instance == NONE)
        return 0;
    const struct ir_body body = plan_body(plan, function);
    return HASH_OF((uintptr_t)body.tree, (uintptr_t)body.annotations);
}

/*
 * For a callee as it is before any of the trace's actions. Its uses matter only if it is local, and if those
 * actions could bring them down to one.
 */
static uint64_t callee_key(const struct plan *plan, const struct loader_trace *trace, uint32_t function)
{
    const struct plan_function *callee = &plan->functions[function];
    bool local = callee->instance != NONE && callee->linkage == LINKAGE_LOCAL;
    return link_body_key(plan, function) + (local ? 1 + MIN(callee->uses, trace->actions.len + 2) : 0);
}

static void change_uses(struct plan *plan, const struct loader_trace *trace, int32_t sign)
{
    for (uint32_t i = 0; i < trace->uses.len; i++)
        plan->functions[trace->uses.at[i].function].uses += (uint32_t)(sign * trace->uses.at[i].change);
}

/* A new site uses its callee while it is open, and a new promotion's guard uses it too. */
static int32_t uses_added_by(const struct site *site, bool is_new, uint32_t first_new_instance)
{
    if (is_new)
        return (site->state == SITE_OPEN) + site->is_promotion;
    return site->state == SITE_INLINED && site->inlined >= first_new_instance ? -1 : 0;
}

void link_record(const struct loader *loader, struct loader_trace *trace)
{
    struct plan *plan = loader->plan;
    const struct plan_ends from = loader->traces->started;
    for (uint32_t i = 0; i < plan->site_count; i++) {
        const struct use_change use = {plan->sites[i].callee,
                                       uses_added_by(&plan->sites[i], i >= from.sites, from.instances)};
        if (use.function != NONE && use.change)
            array_push(&trace->uses, use);
    }
    change_uses(plan, trace, -1);
    for (uint32_t i = 0; i < trace->actions.len; i++)
        if (trace->actions.at[i].kind == ACTION_READ)
            trace->actions.at[i].key = callee_key(plan, trace, trace->actions.at[i].function);
    change_uses(plan, trace, +1);
    const Uint32Array *closed = plan_closed_names(plan);
    array_append(&trace->closed_names, closed->at, closed->len);
    trace->loaded = plan->host->close(plan->host->data, trace->function);
}

bool link_repeat(struct plan *plan, const struct loader_trace *trace)
{
    for (uint32_t i = 0; i < trace->actions.len; i++) {
        const struct action *action = &trace->actions.at[i];
        if (action->kind == ACTION_READ && callee_key(plan, trace, action->function) != action->key)
            return false;
    }
    /* The loader marked no context in a closed copy, which is right only if it will not look for them. */
    for (uint32_t i = 0; i < trace->closed_names.len; i++)
        if (plan->loaded_names[trace->closed_names.at[i]])
            return false;
    change_uses(plan, trace, +1);
    plan->host->restore(plan->host->data, trace->function, &trace->loaded);
    return true;
}
