/*
 * Traces of the compile step. The plan there holds the whole program, with counts that follow each inlining
 * in turn. So a trace repeats its inlinings one by one, and spares the search for contexts, the prices and
 * the annotation.
 *
 * A trace numbers sites as the plan would if nothing were inlined in any other function: those of the
 * function's root keep their numbers, and its new ones follow all the roots'.
 */
#include "callgraph/containers/hash.h"
#include "inliner/loader/trace_parts.h"

static uint32_t root_site_count(const struct plan *plan)
{
    const struct instance *last = &plan->instances[plan->graph->program->function_count - 1];
    return last->first_site + last->call_count;
}

/* All that the price of a call depends on, besides what the caller's own earlier actions have done. */
uint64_t compile_callee_key(const struct plan *plan, uint32_t function)
{
    const struct plan_function *callee = &plan->functions[function];
    return (callee->changes ? callee->digest : 0) ^ (callee->linkage == LINKAGE_LOCAL && callee->uses == 1);
}

static uint32_t traced_site(const struct loader *loader, uint32_t site)
{
    uint32_t first = loader->traces->started.sites;
    return site < first ? site : site - first + root_site_count(loader->plan);
}

static void record_counts(const struct loader *loader, struct span sites, struct loader_trace *trace)
{
    for (uint32_t i = sites.first; i < span_end(sites); i++) {
        const struct site *site = &loader->plan->sites[i];
        uint32_t targets =
            site->targets == NONE ? NONE : site->targets - loader->traces->started.value_profiles;
        if (site->counted || site->is_promotion)
            array_push(&trace->counts, (struct site_counts){traced_site(loader, i), site->count, targets,
                                                            site->counted, site->distribution_factor});
    }
}

void compile_record(const struct loader *loader, struct loader_trace *trace)
{
    const struct plan *plan = loader->plan;
    const struct plan_ends from = loader->traces->started;
    const struct instance *root = &plan->instances[trace->function];
    record_counts(loader, (struct span){root->first_site, root->call_count}, trace);
    record_counts(loader, (struct span){from.sites, plan->site_count - from.sites}, trace);
    array_append(&trace->value_profiles, plan->value_profiles->at + from.value_profiles,
                 plan->value_profiles->len - from.value_profiles);
    array_append(&trace->requests, plan->import_requests->at + from.requests,
                 plan->import_requests->len - from.requests);
    trace->digest =
        HASH_OF(trace->function, HASH_OF_ARRAY(&trace->counts), HASH_OF_ARRAY(&trace->value_profiles));
    for (uint32_t i = 0; i < trace->actions.len; i++) {
        struct action *action = &trace->actions.at[i];
        if (action->kind == ACTION_READ)
            continue;
        action->site = traced_site(loader, action->site);
        trace->digest = HASH_OF(trace->digest, action->key, (uint64_t)action->site << 32 | action->function);
    }
    trace->entry_count = plan->functions[trace->function].entry_count;
    plan->functions[trace->function].digest = trace->digest;
}

/* A callee's uses change with each inlining, so each read is checked in its turn. */
static bool repeat_actions(struct plan *plan, const struct loader_trace *trace, uint32_t roots,
                           uint32_t shift)
{
    for (uint32_t i = 0; i < trace->actions.len; i++) {
        const struct action *action = &trace->actions.at[i];
        uint32_t site = action->site < roots ? action->site : action->site + shift;
        if (action->kind == ACTION_PROMOTE) {
            plan_promote(plan, site, action->function);
        } else if (action->kind == ACTION_INLINE) {
            plan->sites[site].distribution_factor = action->distribution_factor;
            if (plan_inline(plan, site, BODY_CURRENT) == NONE)
                return false;
        } else if (compile_callee_key(plan, action->function) != action->key) {
            return false;
        }
    }
    return true;
}

bool compile_repeat(struct plan *plan, const struct loader_trace *trace)
{
    const struct checkpoint checkpoint = plan_checkpoint(plan);
    uint32_t roots = root_site_count(plan), shift = plan->site_count - roots;
    if (!repeat_actions(plan, trace, roots, shift)) {
        plan_rollback(plan, checkpoint);
        return false;
    }
    for (uint32_t i = 0; i < trace->counts.len; i++) {
        const struct site_counts *counts = &trace->counts.at[i];
        struct site *site = &plan->sites[counts->site < roots ? counts->site : counts->site + shift];
        site->count = counts->count;
        site->counted = counts->counted;
        site->distribution_factor = (uint8_t)counts->distribution_factor;
        site->targets = counts->targets == NONE ? NONE : plan->value_profiles->len + counts->targets;
    }
    array_append(plan->value_profiles, trace->value_profiles.at, trace->value_profiles.len);
    array_append(plan->import_requests, trace->requests.at, trace->requests.len);
    struct plan_function *function = &plan->functions[trace->function];
    function->profiled = true;
    function->entry_count = trace->entry_count;
    function->digest = trace->digest;
    return true;
}
