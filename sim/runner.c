/* One run: the policy, and what LLVM does after it. */
#include "sim/testbed.h"

#include "inliner/pipeline/frames.h"
#include "inliner/plan/choices.h"
#include "inliner/policies/directive_file.h"
#include "sim/estimator.h"

#include <omp.h>

/* From this many functions on, a second thread is worth starting. */
enum { LARGE_PROGRAM = 10000 };

struct runner *runner_new(struct testbed *testbed)
{
    struct runner *runner = g_new0(struct runner, 1);
    runner->testbed = testbed;
    runner->code = g_new0(struct code, testbed->program->function_count + 1);
    runner->overhead = g_new0(struct overhead, testbed->program->function_count + 1);
    return runner;
}

void runner_free(struct runner *runner)
{
    if (!runner)
        return;
    plan_free(runner->plan);
    pipeline_free(runner->pipeline);
    pipeline_free(runner->other_pipeline);
    prepared_graph_release(runner->prepared);
    g_free(runner->code);
    g_free(runner->overhead);
    g_free(runner);
}

static bool same_setting(const struct setting *a, const struct setting *b)
{
    bool same = a->policy == b->policy && a->directives == b->directives;
    for (uint32_t i = 0; same && i < setting_param_count(a); i++)
        same = param_values_equal(a->values[i], b->values[i]) &&
               !(setting_param(a, i)->per_step && (a->given ^ b->given) & param_bit(i));
    return same;
}

/* A new runner takes over the default's run, if no other has. Gives whether that is the run that it wants. */
static bool adopt_spare(struct runner *runner, const struct setting *setting)
{
    struct testbed *testbed = runner->testbed;
    if (runner->prepared)
        return false;
    g_mutex_lock(&testbed->lock);
    struct runner *spare = g_steal_pointer(&testbed->spare);
    g_mutex_unlock(&testbed->lock);
    if (!spare)
        return false;
    const struct runner fresh = *runner;
    bool same = spare->record == fresh.record && same_setting(&spare->setting, setting);
    *runner = *spare;
    runner->record = fresh.record;
    runner->keep = fresh.keep;
    runner->profiling_flags = fresh.profiling_flags;
    *spare = fresh;
    runner_free(spare);
    return same;
}

/* Copying an empty plan is far faster than making one, but takes the memory of two. */
static void start_plan(struct runner *runner, enum plan_scope scope)
{
    const struct plan *blank = runner->keep ? prepared_graph_blank(runner->prepared, scope) : NULL;
    if (blank && runner->plan && runner->plan->scope == scope) {
        plan_reset(runner->plan, blank);
        return;
    }
    plan_free(runner->plan);
    runner->plan = blank ? plan_clone(blank) : plan_new(runner->prepared->graph, scope);
}

static void apply(struct runner *runner, const struct setting *setting)
{
    runner->applied = *setting;
    /* No context is deeper. */
    if (!runner->prepared->pruned)
        setting_set(&runner->applied, P_MAX_CONTEXT_DEPTH, PARAM_AUTO);
    runner->plan->rules = rules_resolve(runner->prepared->graph, setting->values);
    runner->plan->rules.given = setting_given(setting);
}

static void swap_pipelines(struct runner *runner)
{
    struct pipeline *other = runner->other_pipeline;
    runner->other_pipeline = runner->pipeline;
    runner->pipeline = other ? other : pipeline_new(runner->prepared->graph);
}

void runner_start(struct runner *runner, const struct setting *setting)
{
    adopt_spare(runner, setting);
    if (!runner->prepared || !prepared_values_agree(runner->prepared->values, setting->values)) {
        const struct prepared_graph *before = runner->prepared;
        g_clear_pointer(&runner->plan, plan_free);
        g_clear_pointer(&runner->other_pipeline, pipeline_free);
        pipeline_free(runner->pipeline);
        runner->prepared = prepared_cache_get(runner->testbed->prepared, setting->values);
        prepared_graph_release(before);
        runner->pipeline = pipeline_new(runner->prepared->graph);
    } else if (runner->keep &&
               !isnan(runner->applied.values[P_MAX_FRAME]) != !isnan(setting->values[P_MAX_FRAME])) {
        swap_pipelines(runner);
    }
    start_plan(runner, setting_runs_loader(setting) ? PLAN_MODULES : runner->prepared->scope);
    runner->setting = *setting;
    apply(runner, setting);
}

static void count_plan(struct totals *totals, const struct plan *plan)
{
    *totals = (struct totals){
        .hot_count = (double)plan->rules.hot_count,
        .cold_count = (double)plan->rules.cold_count,
        .ir_size = (double)plan->size,
        .ir_growth = plan->initial_size ? ((double)plan->size / (double)plan->initial_size) - 1 : 0,
        .calls_removed = round(CLAMP(plan_live_calls_removed(plan), 0, plan->calls)),
    };
    for (uint32_t site = 0; site < plan->site_count; site++)
        totals->promoted += plan->sites[site].is_promotion ? 1 : 0;
    FOR_EACH_INLINED (i, plan)
        totals->inlined += plan->instances[i].copied ? 0 : 1;
}

bool runner_add_vetoes(struct runner *runner, struct error *err)
{
    struct plan *plan = runner->plan;
    const struct setting *setting = &runner->applied;
    const char *path = param_text(setting->values[P_VETOES]);
    g_autoptr(DirectiveArray) read = *path ? directive_file_read(path, plan, err) : array_new(DirectiveArray);
    for (guint i = 0; read && i < read->len; i++)
        if (read->at[i].kind == DIRECTIVE_FORCE)
            return error_at(err, path, 0,
                            "`vetoes` takes no `force` line; the policy `listed` follows those");
    if (read)
        plan_take_directives(plan, read);
    if (setting->directives && setting->policy != &policy_listed)
        plan_take_directives(plan, setting->directives);
    return read;
}

struct policy_job runner_job(struct runner *runner, const struct estimator *estimator)
{
    const struct setting *setting = &runner->applied;
    return (struct policy_job){.policy = setting->policy,
                               .plan = runner->plan,
                               .param = setting->values + COMMON_PARAM_COUNT,
                               .sizes = runner->testbed->sizes,
                               .common = setting->values,
                               .directives = setting->directives,
                               .estimator = estimator,
                               .name = setting_name(setting)};
}

static bool run_policy(struct runner *runner, struct error *err)
{
    const struct estimator estimator = estimator_of(runner);
    const struct policy_job job = runner_job(runner, &estimator);
    return policy_run(&job, err) && runner_add_vetoes(runner, err);
}

static struct terms weigh_build(struct runner *runner, bool profiled)
{
    struct terms terms = terms_of(runner->pipeline, profiled, runner->code, runner->overhead);
    terms.overdrawn_bytes = model_overdrawn_bytes(&runner->testbed->model, runner->pipeline, runner->code);
    return terms;
}

static bool build(struct runner *runner, bool profiled, struct error *err)
{
    const struct pipeline_options options = {
        .loader = setting_runs_loader(&runner->applied) ? runner->applied.policy : NULL,
        .profile = profiled,
        .profiling_flags = runner->profiling_flags,
        .record = runner->record,
        .keep = runner->keep};
    if (!pipeline_run(runner->pipeline, runner->plan, options, err))
        return false;
    runner->terms = weigh_build(runner, profiled);
    return true;
}

/* Without a profile, the pipeline reads no tree of the plan. */
static bool build_baseline(struct runner *runner, struct plan empty, struct terms *terms, struct error *err)
{
    g_autoptr(DirectiveArray) none = array_new(DirectiveArray);
    empty.vetoes = none;
    empty.import_requests = &(ImportRequestArray){0};
    const struct pipeline_options options = {.loader = &policy_llvm};
    if (!pipeline_run(runner->pipeline, &empty, options, err))
        return false;
    *terms = weigh_build(runner, false);
    return true;
}

static void sum_up(struct runner *runner)
{
    count_plan(&runner->totals, runner->plan);
    runner->totals.inlined += (double)runner->pipeline->link_inlined;
    runner->totals.promoted += (double)runner->pipeline->link_promoted;
    runner->totals.cleanup_inlined = (double)runner->pipeline->cgscc_inlined;
    runner->totals.calls = round(runner->pipeline->calls);
    runner_estimate(runner);
}

bool runner_run_references(struct runner *runner, struct error *err)
{
    struct testbed *testbed = runner->testbed;
    struct error baseline_failure;
    bool has_baseline = false, has_plan = false;
    runner_start(runner, &testbed->usual_setting);
    const struct plan empty = {
        .graph = runner->plan->graph, .rules = runner->plan->rules, .step = runner->plan->step};
#pragma omp parallel sections num_threads(2) if (testbed->program->function_count >= LARGE_PROGRAM &&        \
                                                     omp_get_max_threads() > 1)
    {
#pragma omp section
        has_baseline = build_baseline(runner, empty, &testbed->baseline, &baseline_failure);
#pragma omp section
        has_plan = run_policy(runner, err);
    }
    if (!has_baseline)
        *err = baseline_failure;
    if (!has_baseline || !has_plan || !build(runner, true, err))
        return false;
    testbed->usual = runner->terms;
    model_weigh_library(&testbed->model, testbed->model.library_share, &testbed->baseline);
    return true;
}

static bool make_plan(struct runner *runner, const struct setting *setting, struct error *err)
{
    runner_start(runner, setting);
    return run_policy(runner, err);
}

/*
 * LLVM's loader knows no max-bloat. To keep to one it must be steered by a profile, which makes another build
 * even if no call is refused. So it is first left to itself.
 */
static bool plan_within_bloat(struct runner *runner, const struct setting *setting, struct error *err)
{
    const struct setting unlimited = setting_without_limits(setting);
    double limit = setting->values[P_MAX_BLOAT];
    if (setting->policy->is_loader && !isnan(limit) && make_plan(runner, &unlimited, err) &&
        !plan_grows_past(runner->plan, runner->plan->size, limit))
        return true;
    return make_plan(runner, setting, err);
}

/*
 * Keeping to a max-frame takes such a profile too, and margins for what the link may add. So the build is
 * first made without it. `built` tells whether that build stands.
 */
static bool plan_within_limits(struct runner *runner, const struct setting *setting, bool *built,
                               struct error *err)
{
    const struct setting asked = *setting; /* It may be the runner's own. */
    struct setting any_frame = asked;
    setting_set(&any_frame, P_MAX_FRAME, PARAM_AUTO);
    bool ok = plan_within_bloat(runner, &any_frame, err);
    double limit = asked.values[P_MAX_FRAME];
    if (!isnan(limit)) {
        *built = ok && build(runner, true, err) && pipeline_worst_frame(runner->pipeline, limit) == NONE;
        ok = *built || make_plan(runner, &asked, err);
    }
    runner->setting = asked;
    return ok;
}

bool runner_plan(struct runner *runner, const struct setting *setting, struct error *err)
{
    bool built = false;
    return plan_within_limits(runner, setting, &built, err);
}

static bool conclude(struct runner *runner, bool built)
{
    if (built)
        sum_up(runner);
    meter_step(runner->testbed->meter);
    return built;
}

bool runner_finish(struct runner *runner, struct error *err)
{
    return conclude(runner, build(runner, true, err));
}

bool runner_run(struct runner *runner, const struct setting *setting, struct error *err)
{
    bool built = adopt_spare(runner, setting);
    return (built || plan_within_limits(runner, setting, &built, err)) &&
           conclude(runner, built || build(runner, true, err));
}

/* For a setting of the same plan, whose max-bloat therefore binds or does not, as before. */
static void take_setting(struct runner *runner, const struct setting *setting)
{
    struct setting applied = runner->setting = *setting;
    setting_set(&applied, P_MAX_BLOAT, runner->applied.values[P_MAX_BLOAT]);
    apply(runner, &applied);
}

bool runner_reuse(struct runner *runner, const struct setting *setting)
{
    static const enum common_param thresholds[] = {P_COLD_THRESHOLD, P_HOT_THRESHOLD};
    struct setting moved = runner->setting;
    for (size_t hot = 0; hot < G_N_ELEMENTS(thresholds); hot++) {
        double value = moved.values[thresholds[hot]] = setting->values[thresholds[hot]];
        if (!leeway_allows(leeway_of_both(runner->plan->leeway[hot], runner->pipeline->plan->leeway[hot]),
                           (int64_t)value))
            return false;
    }
    if (!setting_runs_loader(setting) || !same_setting(&moved, setting))
        return false;
    take_setting(runner, setting);
    meter_step(runner->testbed->meter);
    return true;
}

bool runner_run_baseline(struct runner *runner, const struct setting *setting, struct error *err)
{
    const struct setting usual = setting_default_for(&policy_llvm, setting);
    runner_start(runner, &usual);
    return conclude(runner, build(runner, false, err));
}

bool runner_rerun(struct runner *runner, const struct setting *setting, struct error *err)
{
    take_setting(runner, setting);
    return runner_finish(runner, err);
}
