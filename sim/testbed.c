#include "sim/testbed.h"

#include "callgraph/elf/context_sizes.h"
#include "inliner/plan/choices.h"

static const struct stage *stage_for(struct testbed *testbed, const double *values)
{
    g_mutex_lock(&testbed->lock);
    guint index = 0;
    while (index < testbed->stages->len && !stage_suits(testbed->stages->pdata[index], values))
        index++;
    if (index == testbed->stages->len)
        g_ptr_array_add(testbed->stages, stage_new(testbed->profile, testbed->program, values));
    const struct stage *stage = testbed->stages->pdata[index];
    g_mutex_unlock(&testbed->lock);
    return stage;
}

static struct testbed *start(struct testbed parts, struct error *err)
{
    struct testbed *testbed = g_memdup2(&parts, sizeof parts);
    testbed->stages = g_ptr_array_new_with_free_func((GDestroyNotify)stage_free);
    g_mutex_init(&testbed->lock);

    const struct setting usual = setting_default(&policy_llvm);
    struct runner *runner = runner_new(testbed);
    runner_start(runner, &usual);
    testbed->graph = runner->stage->graph;
    cleanup_run(runner->cleanup, runner->plan, CLEANUP_NO_PROFILE);
    testbed->baseline = terms_of(runner->cleanup, testbed->graph, false);
    bool ok = runner_run(runner, &usual, err);
    testbed->usual = runner->terms;
    runner_free(runner);
    if (!ok)
        g_clear_pointer(&testbed, testbed_free);
    return testbed;
}

struct testbed *testbed_new(struct profile *profile, struct program *program, struct error *err)
{
    return start(
        (struct testbed){profile, program ? program : program_guess(profile), .model = default_model}, err);
}

struct testbed *testbed_sibling(const struct testbed *first, struct profile *profile, struct error *err)
{
    return start((struct testbed){profile, first->program, .model = first->model, .sizes = first->sizes,
                                  .borrows = true},
                 err);
}

void testbed_free(struct testbed *testbed)
{
    if (!testbed)
        return;
    g_ptr_array_unref(testbed->stages);
    g_mutex_clear(&testbed->lock);
    if (!testbed->borrows) {
        program_free(testbed->program);
        context_sizes_free(testbed->sizes);
    }
    profile_free(testbed->profile);
    g_free(testbed);
}

struct runner *runner_new(struct testbed *testbed)
{
    struct runner *runner = g_new0(struct runner, 1);
    runner->testbed = testbed;
    return runner;
}

void runner_free(struct runner *runner)
{
    if (!runner)
        return;
    plan_free(runner->plan);
    cleanup_free(runner->cleanup);
    g_free(runner);
}

void runner_start(struct runner *runner, const struct setting *setting)
{
    if (runner->stage && stage_suits(runner->stage, setting->values)) {
        plan_reset(runner->plan, runner->stage->blank);
    } else {
        plan_free(runner->plan);
        cleanup_free(runner->cleanup);
        runner->stage = stage_for(runner->testbed, setting->values);
        runner->plan = plan_clone(runner->stage->blank);
        runner->cleanup = cleanup_new(runner->stage->graph);
    }
    runner->setting = *setting;
    runner->plan->rules = rules_resolve(runner->stage->graph, setting->values);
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
    for (guint i = 0; i < plan->history->len; i++)
        totals->promoted += plan->sites[ELEMENTS(plan->history, uint32_t)[i]].is_promotion ? 1 : 0;
    for (uint32_t i = plan->graph->program->function_count; i < plan->instance_count; i++) {
        totals->inlined += plan->instances[i].copied ? 0 : 1;
        totals->promoted -=
            plan->sites[plan->instances[i].site].is_promotion ? 1 : 0; /* in the history twice */
    }
}

bool runner_finish(struct runner *runner, struct error *err)
{
    if (runner->plan->overflowed)
        return error_set(
            err, "the policy %s made over %d calls by inlining, which is the limit; give it a max-bloat",
            runner->setting.policy->name, PLAN_SITE_LIMIT);
    cleanup_run(runner->cleanup, runner->plan, runner->record ? CLEANUP_RECORD : 0);
    runner->terms = terms_of(runner->cleanup, runner->stage->graph, true);
    count_plan(&runner->totals, runner->plan);
    runner->totals.cleanup_inlined = (double)runner->cleanup->inlined;
    runner->totals.calls = round(runner->cleanup->calls);
    runner_estimate(runner);
    return true;
}

bool runner_run(struct runner *runner, const struct setting *setting, struct error *err)
{
    runner_start(runner, setting);
    const struct policy_job job = {setting->policy, runner->plan, runner->setting.values + COMMON_PARAM_COUNT,
                                   runner->testbed->sizes};
    return policy_run(&job, err) && runner_finish(runner, err);
}

bool runner_rerun(struct runner *runner, const struct setting *setting, struct error *err)
{
    runner->setting = *setting;
    runner->plan->rules = rules_resolve(runner->stage->graph, setting->values);
    return runner_finish(runner, err);
}
