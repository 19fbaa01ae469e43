/*
 * One run: the policy, what LLVM does after it, and the estimate. Each of the three is skipped if its result
 * from the run before still holds, so a caller only ever asks for the run that it wants.
 */
#include "sim/testbed.h"

#include "inliner/pipeline/frames.h"
#include "inliner/plan/choices.h"
#include "inliner/policies/directive_file.h"
#include "sim/estimator.h"
#include "sim/plan_key.h"

#include <omp.h>

/* From this many functions on, a second thread is worth starting. */
enum { LARGE_PROGRAM = 10000 };

/* What a runner's plan and terms were made for. */
struct run_keys {
    uint64_t plan, directives;
    uint64_t plans_started;
    uint64_t plan_version;           /* It changes with the plan's trees. */
    struct checkpoint no_directives; /* the plan without the vetoes and levels that `directives` stands for */
    bool stale_decisions;            /* There are none, or they show the thresholds of an earlier setting. */
    struct totals planned;           /* the figures of the plan alone, */
    uint64_t counted_version;        /* as of this version */
    struct terms_key terms;
    uint64_t memory_key; /* the plan's key without max-bloat */
    struct policy_memory memory;
};

struct runner *runner_new(struct testbed *testbed)
{
    struct runner *runner = g_new0(struct runner, 1);
    runner->testbed = testbed;
    runner->detail = DETAIL_LOADER;
    runner->code = g_new0(struct code, testbed->program->function_count + 1);
    runner->overhead = g_new0(struct overhead, testbed->program->function_count + 1);
    runner->keys = g_new0(struct run_keys, 1);
    return runner;
}

static void forget_memory(struct run_keys *keys)
{
    if (keys->memory.data)
        keys->memory.free(g_steal_pointer(&keys->memory.data));
}

void runner_free(struct runner *runner)
{
    if (!runner)
        return;
    plan_free(runner->plan);
    pipeline_free(runner->pipeline);
    prepared_graph_release(runner->prepared);
    g_free(runner->code);
    g_free(runner->overhead);
    forget_memory(runner->keys);
    g_free(runner->keys);
    g_free(runner);
}

/* The testbed had to run LLVM's default. The first runner to do anything goes on from that run. */
static void take_over_default(struct runner *runner)
{
    struct testbed *testbed = runner->testbed;
    if (runner->prepared)
        return;
    g_mutex_lock(&testbed->lock);
    struct runner *first = g_steal_pointer(&testbed->default_run);
    g_mutex_unlock(&testbed->lock);
    if (!first)
        return;
    const struct runner fresh = *runner;
    *runner = *first;
    runner->detail = fresh.detail;
    runner->profiling_flags = fresh.profiling_flags;
    *first = fresh;
    runner_free(first);
}

/* --- The plan --- */

/* Copying an empty plan is far faster than making one, but takes the memory of two. So a single run makes its
 * own. */
static void start_plan(struct runner *runner, enum plan_scope scope)
{
    enum { PLANS_BEFORE_COPYING = 2 };
    bool reusable = runner->plan && runner->plan->scope == scope;
    /* The sample loader's traces are kept with a plan, so a run for the totals does not let one go. */
    bool many =
        ++runner->keys->plans_started > PLANS_BEFORE_COPYING || (reusable && runner->detail == DETAIL_TOTALS);
    const struct plan *blank = many ? prepared_graph_blank(runner->prepared, scope) : NULL;
    if (blank && reusable) {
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

static void forget_plan(struct runner *runner)
{
    runner->keys->plan = NO_PLAN_KEY;
    runner->keys->plan_version++;
}

void runner_start(struct runner *runner, const struct setting *setting)
{
    take_over_default(runner);
    if (!runner->prepared || !prepared_values_agree(runner->prepared->values, setting->values)) {
        const struct prepared_graph *before = runner->prepared;
        g_clear_pointer(&runner->plan, plan_free);
        pipeline_free(runner->pipeline);
        runner->prepared = prepared_cache_get(runner->testbed->prepared, setting->values);
        prepared_graph_release(before);
        runner->pipeline = pipeline_new(runner->prepared->graph);
        runner->keys->terms = (struct terms_key){0};
    }
    forget_plan(runner);
    start_plan(runner, setting_runs_loader(setting) ? PLAN_MODULES : runner->prepared->scope);
    runner->setting = *setting;
    apply(runner, setting);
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

/* `listed` takes the vetoes and levels of a setting's directives itself, but its inlinings do not depend on
 * them. */
static bool lists_directives(const struct setting *setting)
{
    return setting->policy == &policy_listed && setting->directives;
}

/* Gives NULL where another limit is unlikely to follow, so that a single run keeps nothing. */
static struct policy_memory *memory_for_policy(struct runner *runner)
{
    struct setting unlimited = runner->applied;
    setting_set(&unlimited, P_MAX_BLOAT, PARAM_AUTO);
    uint64_t key = plan_key(&unlimited, runner->testbed->sizes);
    bool same = key != NO_PLAN_KEY && key == runner->keys->memory_key;
    if (!same)
        forget_memory(runner->keys);
    runner->keys->memory_key = key;
    return same || runner->detail == DETAIL_TOTALS ? &runner->keys->memory : NULL;
}

static bool run_policy(struct runner *runner, struct error *err)
{
    const struct estimator estimator = estimator_of(runner);
    struct policy_job job = runner_job(runner, &estimator);
    job.memory = isnan(runner->applied.values[P_MAX_BLOAT]) ? NULL : memory_for_policy(runner);
    runner->plan->muted = runner->detail == DETAIL_TOTALS && !job.policy->is_external;
    runner->keys->stale_decisions = runner->plan->muted;
    bool ok = policy_run(&job, err);
    runner->plan->muted = false;
    if (!ok)
        return false;
    struct checkpoint *checkpoint = &runner->keys->no_directives;
    *checkpoint = plan_checkpoint(runner->plan);
    if (lists_directives(&runner->applied))
        checkpoint->vetoes = checkpoint->levels = 0;
    runner->keys->plan_version++;
    return runner_add_vetoes(runner, err);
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
static bool make_plan_within_bloat(struct runner *runner, const struct setting *setting, struct error *err)
{
    const struct setting unlimited = setting_without_limits(setting);
    double limit = setting->values[P_MAX_BLOAT];
    if (setting->policy->is_loader && !isnan(limit) && isnan(setting->values[P_MAX_FRAME]) &&
        make_plan(runner, &unlimited, err) && !plan_grows_past(runner->plan, runner->plan->size, limit))
        return true;
    return make_plan(runner, setting, err);
}

/* For a setting with the plan's key: gives the plan its rules, and tells whether the plan is valid under
 * those. */
static bool keep_plan(struct runner *runner, const struct setting *setting)
{
    const struct rules *now = &runner->plan->rules;
    const struct shown_limits before = shown_limits_of(now);
    struct setting applied = *setting;
    setting_set(&applied, P_MAX_BLOAT,
                runner->applied.values[P_MAX_BLOAT]); /* It binds or not, as it did before. */
    apply(runner, &applied);
    runner->keys->stale_decisions |= !shown_limits_equal(before, shown_limits_of(now));
    return validity_holds(&runner->plan->validity, now) &&
           (runner->detail == DETAIL_TOTALS || !runner->keys->stale_decisions);
}

static bool replace_directives(struct runner *runner, struct error *err)
{
    plan_rollback(runner->plan, runner->keys->no_directives);
    if (lists_directives(&runner->applied))
        plan_take_directives(runner->plan, runner->applied.directives);
    return runner_add_vetoes(runner, err);
}

static bool plan_for(struct runner *runner, const struct setting *setting, struct error *err)
{
    uint64_t key = plan_key(setting, runner->testbed->sizes), directives = plan_directives_key(setting);
    bool ok = true;
    if (key == NO_PLAN_KEY || key != runner->keys->plan || !keep_plan(runner, setting)) {
        ok = make_plan_within_bloat(runner, setting, err);
    } else if (directives == NO_PLAN_KEY || directives != runner->keys->directives) {
        ok = replace_directives(runner, err);
    }
    runner->keys->plan = ok ? key : NO_PLAN_KEY;
    runner->keys->directives = directives;
    return ok;
}

/* --- The build --- */

static void weigh_build(struct runner *runner, bool profiled, struct terms *terms)
{
    const struct terms_key key = terms_key_of(runner->pipeline);
    if (terms_keys_equal(&key, &runner->keys->terms))
        return;
    runner->keys->terms = key;
    *terms = terms_of(runner->pipeline, profiled, runner->code, runner->overhead);
    terms->overdrawn_bytes = model_overdrawn_bytes(&runner->testbed->model, runner->pipeline, runner->code);
}

struct pipeline_request runner_request(const struct runner *runner)
{
    return (struct pipeline_request){
        &runner->plan->rules,       runner->plan,
        runner->keys->plan_version, setting_runs_loader(&runner->applied) ? runner->applied.policy : NULL,
        runner->profiling_flags,    runner->detail};
}

static bool build(struct runner *runner, bool profiled, struct error *err)
{
    struct pipeline_request request = runner_request(runner);
    if (!profiled)
        request.plan = NULL;
    else if (!runner->plan->annotated)
        plan_annotate(runner->plan);
    if (!pipeline_run(runner->pipeline, &request, err))
        return false;
    weigh_build(runner, profiled, &runner->terms);
    return true;
}

/*
 * Keeping to a max-frame takes a profile that steers the loader, and margins for what the link may add. So
 * the build is first made without that limit, and stands if it keeps to it anyway.
 */
bool runner_plan(struct runner *runner, const struct setting *setting, struct error *err)
{
    const struct setting asked = *setting; /* It may be the runner's own. */
    struct setting any_frame = asked;
    setting_set(&any_frame, P_MAX_FRAME, PARAM_AUTO);
    take_over_default(runner);
    bool ok = plan_for(runner, &any_frame, err);
    double limit = asked.values[P_MAX_FRAME];
    if (!isnan(limit) &&
        !(ok && build(runner, true, err) && pipeline_worst_frame(runner->pipeline, limit) == NONE))
        ok = plan_for(runner, &asked, err);
    runner->setting = asked;
    return ok;
}

/* --- The figures --- */

static void count_plan(struct totals *totals, const struct plan *plan)
{
    *totals = (struct totals){
        .ir_size = (double)plan->size,
        .ir_growth = plan->initial_size ? ((double)plan->size / (double)plan->initial_size) - 1 : 0,
        .calls_removed = round(CLAMP(plan_live_calls_removed(plan), 0, plan->calls)),
    };
    for (uint32_t site = 0; site < plan->site_count; site++)
        totals->promoted += plan->sites[site].is_promotion ? 1 : 0;
    FOR_EACH_INLINED (i, plan)
        totals->inlined += plan->instances[i].copied ? 0 : 1;
}

const struct totals *runner_plan_totals(struct runner *runner)
{
    if (runner->keys->counted_version != runner->keys->plan_version)
        count_plan(&runner->keys->planned, runner->plan);
    runner->keys->counted_version = runner->keys->plan_version;
    return &runner->keys->planned;
}

static void sum_up(struct runner *runner)
{
    struct totals *totals = &runner->totals;
    *totals = *runner_plan_totals(runner);
    totals->hot_count = (double)runner->plan->rules.hot_count;
    totals->cold_count = (double)runner->plan->rules.cold_count;
    totals->inlined += (double)runner->pipeline->link_inlined;
    totals->promoted += (double)runner->pipeline->link_promoted;
    totals->cleanup_inlined = (double)runner->pipeline->cgscc_inlined;
    totals->calls = round(runner->pipeline->calls);
    runner_estimate(runner);
}

static bool conclude(struct runner *runner, bool profiled, struct error *err)
{
    bool built = build(runner, profiled, err);
    if (built)
        sum_up(runner);
    meter_step(runner->testbed->meter);
    return built;
}

bool runner_run(struct runner *runner, const struct setting *setting, struct error *err)
{
    return runner_plan(runner, setting, err) && conclude(runner, true, err);
}

bool runner_finish(struct runner *runner, struct error *err)
{
    forget_plan(runner);
    return conclude(runner, true, err);
}

bool runner_run_baseline(struct runner *runner, const struct setting *setting, struct error *err)
{
    const struct setting usual = setting_default_for(&policy_llvm, setting);
    runner_start(runner, &usual);
    return conclude(runner, false, err);
}

bool runner_run_references(struct runner *runner, struct error *err)
{
    struct testbed *testbed = runner->testbed;
    struct error baseline_failure;
    bool has_baseline = false, has_plan = false;
    runner_start(runner, &testbed->usual_setting);
    const struct rules rules = runner->plan->rules;
    /* Without a profile, the pipeline does not read the plan. */
#pragma omp parallel sections num_threads(2) if (testbed->program->function_count >= LARGE_PROGRAM &&        \
                                                     omp_get_max_threads() > 1)
    {
#pragma omp section
        has_baseline = pipeline_run(
            runner->pipeline, &(struct pipeline_request){&rules, .detail = DETAIL_TOTALS}, &baseline_failure);
#pragma omp section
        has_plan = run_policy(runner, err);
    }
    if (!has_baseline)
        *err = baseline_failure;
    if (!has_baseline || !has_plan)
        return false;
    weigh_build(runner, false, &testbed->baseline);
    /* Few of its trees would serve a build with a profile, which can use their memory instead. */
    pipeline_forget(runner->pipeline);
    if (!build(runner, true, err))
        return false;
    runner->keys->plan = plan_key(&testbed->usual_setting, testbed->sizes);
    runner->keys->directives = plan_directives_key(&testbed->usual_setting);
    testbed->usual = runner->terms;
    model_weigh_library(&testbed->model, testbed->model.library_share, &testbed->baseline);
    return true;
}
