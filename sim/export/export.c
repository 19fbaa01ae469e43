#include "sim/export/export.h"

#include "sim/analysis/frames.h"
#include "sim/export/plan_profile.h"

#include <string.h>

static void clear_departure(void *departure)
{
    g_free(((struct departure *)departure)->context);
}

static struct export *blank_export(const struct runner *runner, bool forced)
{
    struct export *export = g_new0(struct export, 1);
    export->for_clang = setting_for_clang(&runner->setting, &runner->totals, forced);
    export->departures = ARRAY_OF(struct departure);
    g_array_set_clear_func(export->departures, clear_departure);
    export->planned = runner->plan->instance_count - runner->plan->graph->program->function_count;
    return export;
}

void export_free(struct export *export)
{
    if (!export)
        return;
    profile_free(export->profile);
    g_array_unref(export->departures);
    g_free(export);
}

static void depart(struct export *export, const struct plan *plan, uint32_t site, enum departure_kind kind,
                   const char *cause)
{
    const char *callee = callee_name(plan, plan->sites[site].callee);
    struct departure departure = {kind,
                                  plan_facts(plan, plan_root(plan, site))->name,
                                  callee,
                                  cause,
                                  site_context(plan, site, callee),
                                  round(plan->sites[site].weight)};
    g_array_append_val(export->departures, departure);
    export->missed += kind == DEPARTURE_MISSED;
    export->extra += kind == DEPARTURE_EXTRA;
}

/* The site of `real` for a site of `plan`, or its indirect call if that was not promoted. */
static uint32_t twin_site(const struct plan *real, uint32_t twin_instance, const struct site *site)
{
    uint32_t call = real->instances[twin_instance].first_site + site->call;
    for (uint32_t twin = call; twin != NONE; twin = real->sites[twin].promoted)
        if (real->sites[twin].callee == site->callee)
            return twin;
    return call;
}

static const char *why_missed(const struct plan *plan, const struct plan *real, uint32_t site, uint32_t twin)
{
    if (twin == NONE)
        return "a call above it is not inlined";
    if (!plan_exports(plan, plan_root(plan, site)))
        return "another module's copy of the caller has the profile";
    if (!plan_can_mark(plan, site))
        return "the call has no probe or no line, so a nested profile cannot name it";
    if (real->sites[twin].decision != NONE)
        return reason_meaning(ELEMENTS(real->decisions, struct decision)[real->sites[twin].decision].reason);
    return "the sample loader does not consider this call";
}

static void compare_plans(struct export *export, const struct plan *plan, const struct plan *real)
{
    uint32_t roots = plan->graph->program->function_count;
    g_autofree uint32_t *twins = g_new(uint32_t, plan->instance_count + 1);
    g_autofree bool *wanted = g_new0(bool, real->instance_count + 1);
    for (uint32_t i = 0; i < roots; i++)
        twins[i] = i;
    for (uint32_t i = roots; i < plan->instance_count; i++) {
        const struct site *site = &plan->sites[plan->instances[i].site];
        uint32_t twin = twins[site->instance] == NONE ? NONE : twin_site(real, twins[site->instance], site);
        bool follows = twin != NONE && real->sites[twin].state == SITE_INLINED &&
                       real->sites[twin].callee == site->callee;
        twins[i] = follows ? real->sites[twin].inlined : NONE;
        if (follows)
            wanted[twins[i]] = true;
        else
            depart(export, plan, plan->instances[i].site, DEPARTURE_MISSED,
                   why_missed(plan, real, plan->instances[i].site, twin));
    }
    for (uint32_t i = roots; i < real->instance_count; i++)
        if (!wanted[i])
            depart(export, real, real->instances[i].site, DEPARTURE_EXTRA,
                   real->instances[i].copied ? "it comes with a callee that LLVM visits first"
                                             : "another function or call shares its place in the profile");
    for (uint32_t site = 0; site < plan->site_count; site++)
        if (plan->sites[site].is_promotion && plan->sites[site].state == SITE_OPEN)
            depart(export, plan, site, DEPARTURE_PROMOTION,
                   "left to LLVM's later promotion of indirect calls");
}

/* `copied` counts the inlinings that LLVM will make without a remark of their own. */
static struct export *rehearse(const struct runner *runner, bool steer, size_t *copied)
{
    struct export *export = blank_export(runner, true);
    export->profile = plan_profile(runner->plan, steer);
    const double *values = export->for_clang.values;
    struct stage *stage = stage_new(export->profile, runner->testbed->program, values);
    struct plan *real = plan_clone(stage->blank);
    real->rules = rules_resolve(stage->graph, values);
    policy_llvm.run(real, values + COMMON_PARAM_COUNT);
    compare_plans(export, runner->plan, real);
    for (uint32_t i = 0; i < real->instance_count; i++)
        *copied += real->instances[i].copied;
    plan_free(real);
    stage_free(stage);
    return export;
}

struct export *export_new(const struct runner *runner, bool force_profile)
{
    if (!force_profile && !setting_needs_profile(&runner->setting))
        return blank_export(runner, false);
    size_t plain_copies = 0, steered_copies = 0;
    g_autoptr(Export) plain = rehearse(runner, false, &plain_copies);
    if (!plain_copies)
        return g_steal_pointer(&plain);
    g_autoptr(Export) steered = rehearse(runner, true, &steered_copies);
    bool helps =
        steered->missed + steered->extra + steered_copies < plain->missed + plain->extra + plain_copies;
    return helps ? g_steal_pointer(&steered) : g_steal_pointer(&plain);
}
