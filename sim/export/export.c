/*
 * Exports a run as flags alone if it can, and otherwise as a profile with replay files. An exported profile
 * is checked by simulating LLVM's loader on it and comparing the result with the plan.
 */
#include "sim/export/export.h"

#include "inliner/plan/pairs.h"
#include "inliner/plan/stack.h"
#include "inliner/policies/directive_file.h"
#include "sim/analysis/frames.h"
#include "sim/export/plan_profile.h"

#include <string.h>

const char *const rival_names[] = {
    [RIVAL_NONE] = "", [RIVAL_NO_PROFILE] = "no-profile", [RIVAL_OZ] = "Oz", [RIVAL_OS] = "Os", NULL};

double rival_level(enum rival rival)
{
    if (rival == RIVAL_OS)
        return OPTIMIZE_FOR_SIZE;
    return rival == RIVAL_OZ ? (double)OPTIMIZE_FOR_MINSIZE : PARAM_AUTO;
}

static void clear_departure(void *departure)
{
    g_free(((struct departure *)departure)->context);
}

static struct export *blank_export(const struct runner *runner, bool forced)
{
    struct export *export = g_new0(struct export, 1);
    export->for_clang = setting_for_clang(&runner->applied, &runner->totals, forced);
    export->rust = runner->plan->rules.build.rust;
    export->lto = runner->plan->rules.build.lto != LTO_NONE;
    export->levels = level_options_for(runner);
    export->level_file = level_file_for(&export->levels, export->rust);
    export->link_stack_limit = stack_link_limit(&runner->plan->rules);
    export->departures = array_new_owning(DepartureArray, clear_departure);
    export->planned = runner->plan->instance_count - runner->plan->graph->program->function_count;
    return export;
}

struct export *export_of_rival(const struct runner *runner, enum rival rival)
{
    struct export *export = blank_export(runner, false);
    export->rival = rival;
    return export;
}

void export_free(struct export *export)
{
    if (!export)
        return;
    profile_free(export->profile);
    array_unref(export->departures);
    replay_clear(&export->replays[AT_COMPILE]);
    replay_clear(&export->replays[AT_LINK]);
    level_options_clear(&export->levels);
    level_file_clear(&export->level_file);
    g_free(export->calls);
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
    array_push(export->departures, departure);
    export->missed += kind == DEPARTURE_MISSED;
    export->extra += kind == DEPARTURE_EXTRA;
}

static const char *why_missed(const struct plan *plan, const struct plan *real, uint32_t site,
                              uint32_t counterpart)
{
    if (counterpart == NONE)
        return "a call above it is not inlined";
    if (!plan_owns_profile(plan, plan_root(plan, site)))
        return "another module's copy of the caller has the profile";
    if (!plan_can_mark(plan, site))
        return "the call has no probe or no line, so a nested profile cannot name it";
    if (real->sites[counterpart].decision != NONE)
        return reason_meaning(real->decisions->at[real->sites[counterpart].decision].reason);
    return "the sample loader does not consider this call";
}

/*
 * Reports the inlinings that the link misses. `followed` maps each instance to the copy that the loader would
 * make if it had every body.
 */
static void compare_link(struct export *export, const struct plan *plan, const struct pipeline *pipeline,
                         const uint32_t *followed)
{
    const struct plan *built = expanded_plan(pipeline);
    g_autofree uint32_t *copies = g_new(uint32_t, plan->instance_count + 1);
    for (uint32_t f = 0; f < plan->graph->program->function_count; f++) {
        uint32_t symbol = pipeline_symbol(pipeline, f);
        copies[f] =
            symbol != NONE && pipeline->functions[symbol].linked ? expanded_root(pipeline, symbol) : NONE;
    }
    plan_find_counterparts(plan, built, copies);
    FOR_EACH_INLINED (i, plan) {
        uint32_t counterpart =
            followed[i] == NONE
                ? NONE
                : plan_counterpart(plan, built, copies, plan->instances[i].site, plan->instances[i].function);
        if (counterpart != NONE && built->sites[counterpart].state == SITE_OPEN)
            depart(export, plan, plan->instances[i].site, DEPARTURE_MISSED,
                   built->sites[counterpart].decision == NONE
                       ? reason_meaning(REASON_NOT_IMPORTED)
                       : "the link cannot inline the callee as the compile step has left it");
    }
}

static void compare_plans(struct export *export, const struct plan *plan, const struct plan *real,
                          const struct pipeline *built)
{
    uint32_t roots = plan->graph->program->function_count;
    g_autofree uint32_t *followed = g_new(uint32_t, plan->instance_count + 1);
    g_autofree bool *wanted = g_new0(bool, real->instance_count + 1);
    for (uint32_t i = 0; i < roots; i++)
        followed[i] = i;
    plan_find_counterparts(plan, real, followed);
    FOR_EACH_INLINED (i, plan) {
        uint32_t site = plan->instances[i].site;
        if (followed[i] != NONE)
            wanted[followed[i]] = true;
        else
            depart(export, plan, site, DEPARTURE_MISSED,
                   why_missed(plan, real, site,
                              plan_counterpart(plan, real, followed, site, plan->instances[i].function)));
    }
    if (plan->scope == PLAN_PROGRAM)
        compare_link(export, plan, built, followed);
    FOR_EACH_INLINED (i, real)
        if (!wanted[i])
            depart(export, real, real->instances[i].site, DEPARTURE_EXTRA,
                   real->instances[i].copied ? "it comes with a callee that LLVM visits first"
                                             : "another function or call shares its place in the profile");
    for (uint32_t site = 0; site < plan->site_count; site++)
        if (plan->sites[site].is_promotion && plan->sites[site].state == SITE_OPEN)
            depart(export, plan, site, DEPARTURE_PROMOTION,
                   "left to LLVM's later promotion of indirect calls");
}

/*
 * Exports a plan as a profile, and simulates LLVM on that profile to find where it departs from the plan.
 * Adds to `copied` the inlinings that LLVM will make without a remark of their own.
 */
static struct export *rehearse(const struct runner *runner, const struct pipeline *built, bool steer,
                               size_t *copied)
{
    struct export *export = blank_export(runner, true);
    export->profile = plan_profile(runner->plan, steer);
    const double *values = export->for_clang.values;
    struct prepared_graph *prepared = prepared_graph_new(export->profile, runner->testbed->program, values);
    struct plan *real = plan_new(prepared->graph, runner->plan->scope);
    real->rules = rules_resolve(prepared->graph, values);
    struct error ignored; /* If the plan overflows, its missing inlinings are listed as missed. */
    policy_run(&(struct policy_job){.policy = &policy_llvm, .plan = real}, &ignored);
    compare_plans(export, runner->plan, real, built);
    for (uint32_t i = 0; i < real->instance_count; i++)
        *copied += real->instances[i].copied;
    plan_free(real);
    prepared_graph_free(prepared);
    return export;
}

static struct export *export_plan(const struct runner *runner, const struct pipeline *built)
{
    size_t plain_copies = 0, steered_copies = 0;
    g_autoptr(Export) plain = rehearse(runner, built, false, &plain_copies);
    if (!plain_copies)
        return g_steal_pointer(&plain);
    g_autoptr(Export) steered = rehearse(runner, built, true, &steered_copies);
    bool helps =
        steered->missed + steered->extra + steered_copies < plain->missed + plain->extra + plain_copies;
    return helps ? g_steal_pointer(&steered) : g_steal_pointer(&plain);
}

struct export *export_new(const struct runner *runner, bool force_profile)
{
    bool as_profile = force_profile || setting_needs_profile(&runner->applied);
    if (!as_profile && !runner->plan->vetoes->len && !plan_has_levels(runner->plan))
        return blank_export(runner, false);
    /*
     * Run the pipeline again, as the runner may have recorded no decisions. The same run has succeeded once,
     * so it cannot fail.
     */
    struct pipeline *built = pipeline_new(runner->plan->graph);
    struct pipeline_request request = runner_request(runner);
    request.detail = DETAIL_ALL;
    struct error ignored;
    pipeline_run(built, &request, &ignored);
    struct export *export = as_profile ? export_plan(runner, built) : blank_export(runner, false);
    /*
     * Refusals are written only for a plan that replaces LLVM's loader. That loader is either to be followed
     * as it is, or does more at a link than its plan says.
     */
    for (enum lto_step step = AT_COMPILE; step <= (export->rust ? AT_COMPILE : AT_LINK); step++)
        export->replays[step] =
            replay_for(built, step, export->rust ? AT_LINK : step, as_profile && !request.loader);
    GString *calls = g_string_new(NULL);
    directive_file_write(calls, as_profile ? runner->plan : NULL, expanded_plan(built));
    export->calls = g_string_free(calls, FALSE);
    pipeline_free(built);
    return export;
}

/*
 * Levels go in a configuration file, because clang expands that itself, whereas ccache would expand a
 * response file.
 */
static void append_levels(GString *out, const struct export *export, const char *folder)
{
    for (guint i = 0; i < export->levels.for_all->len; i++)
        g_string_append_printf(out, "-mllvm %s\n", (const char *)export->levels.for_all->pdata[i]);
    /* In code for size, LLVM may give up on a `#pragma clang loop`, and warn. */
    if (export->levels.marks)
        g_string_append(out, "-fno-verify-intermediate-code\n-Wno-error=pass-failed\n");
    if (!export->level_file.name || export->rust)
        return;
    g_autofree char *path = g_build_filename(folder, export->level_file.name, NULL);
    flags_append_quoted(g_string_append(out, "--config="), path);
    g_string_append_c(out, '\n');
}

/*
 * Passes the level with -Xclang, because the user's own -O comes later and would win in clang's driver. So it
 * must also do what the driver would: vectorise loops at -Os but not at -Oz, and run an LTO link at -O2.
 */
static void append_rival_level(GString *out, const struct export *export, enum lto_step step)
{
    if (step == AT_LINK)
        g_string_append(out, export->lto ? "-Xlinker -plugin-opt=O2\n" : "");
    else if (export->rival == RIVAL_OS)
        g_string_append(out, "-Xclang -Os\n-Xclang -vectorize-loops\n");
    else
        g_string_append(out, "-Xclang -Oz\n-mllvm -vectorize-loops=false\n");
}

char *export_flags(const struct export *export, const char *profile_path, const char *folder,
                   enum lto_step step)
{
    if (export->rival == RIVAL_NO_PROFILE)
        return g_strdup("");
    g_autofree char *plain =
        flags_text(&export->for_clang, profile_path, step == AT_LINK ? FLAGS_LINK : FLAGS_COMPILE);
    GString *out = g_string_new(plain);
    if (export->rival)
        append_rival_level(out, export, step);
    if (step == AT_LINK && isfinite(export->link_stack_limit))
        g_string_append_printf(out, "-Wl,-mllvm,-inline-max-stacksize=%.0f\n", export->link_stack_limit);
    if (step == AT_COMPILE)
        append_levels(out, export, folder);
    else if (export->levels.marks && export->lto)
        g_string_append(out, UNVERIFIED_LINK);
    if (!export->replays[step].name)
        return g_string_free(out, FALSE);
    g_autofree char *path = g_build_filename(folder, export->replays[step].name, NULL);
    const char *prefix = step == AT_LINK ? "-Wl,-mllvm," : "-mllvm ";
    /* -Wl would split a path at its commas. */
    g_string_append_printf(
        out, "%s-cgscc-inline-replay=", step == AT_LINK && strchr(path, ',') ? "-Xlinker -mllvm=" : prefix);
    flags_append_quoted(out, path);
    g_string_append_printf(
        out, "\n%s-cgscc-inline-replay-scope=Module\n%s-cgscc-inline-replay-fallback=Original\n", prefix,
        prefix);
    return g_string_free(out, FALSE);
}

char *export_portable_flags(const struct setting *setting, enum lto_step step)
{
    double level = setting->values[P_OPTIMIZE_FOR];
    struct export export = {
        .for_clang = setting_for_clang(setting, NULL, false),
        .link_stack_limit = INFINITY,
        .levels = level_options_for_all(isnan(level) ? OPTIMIZE_UNSET : (enum optimize_for)level),
        .lto = true};
    char *flags = export_flags(&export, NULL, NULL, step);
    level_options_clear(&export.levels);
    return flags;
}
