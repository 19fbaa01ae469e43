/* What is taken from earlier runs, or made on other threads, must leave no trace in a run. */
#include "inliner/plan/directives.h"
#include "tests/support/fixtures.h"

#include <criterion/criterion.h>
#include <omp.h>

static void put_site(GByteArray *out, const struct site *site)
{
    const double fields[] = {site->weight,   site->instance, site->call,   site->callee,   site->inlined,
                             site->promoted, site->decision, site->count,  site->targets,  site->state,
                             site->counted,  site->aliased,  site->barred, site->doublings};
    g_byte_array_append(out, (const guint8 *)fields, sizeof fields);
    g_byte_array_append(out, (const guint8 *)&(uintptr_t){(uintptr_t)site->variant}, sizeof(uintptr_t));
}

static void put_decision(GByteArray *out, const struct decision *decision)
{
    const int64_t fields[] = {decision->site,      decision->callee,         decision->caller,
                              decision->module,    (int64_t)decision->count, decision->cost,
                              decision->threshold, decision->size,           decision->limit,
                              decision->reason,    decision->inlined,        decision->earlier};
    g_byte_array_append(out, (const guint8 *)fields, sizeof fields);
}

static GByteArray *describe(const struct runner *runner)
{
    const struct pipeline *pipeline = runner->pipeline;
    const struct plan *plan = expanded_plan(pipeline);
    GByteArray *out =
        g_byte_array_append(g_byte_array_new(), (const guint8 *)&runner->totals, sizeof runner->totals);
    for (uint32_t i = 0; i < plan->site_count; i++)
        put_site(out, &plan->sites[i]);
    for (uint32_t i = 0; i < plan->instance_count; i++) {
        const struct instance *instance = &plan->instances[i];
        const uint32_t fields[] = {instance->function, instance->site, instance->first_depth,
                                   instance->inliner,  instance->step, instance->reason};
        g_byte_array_append(out, (const guint8 *)fields, sizeof fields);
    }
    for (guint i = 0; i < plan->decisions->len; i++)
        put_decision(out, &plan->decisions->at[i]);
    for (guint i = 0; i < pipeline->bodies->len; i++) {
        const struct object_body *body = pipeline_body(pipeline, i);
        const uint64_t fields[] = {body->function, body->module,      body->uses.count, (uint64_t)body->size,
                                   body->linkage,  body->entry_count, body->profiled};
        g_byte_array_append(out, (const guint8 *)fields, sizeof fields);
    }
    return out;
}

/* A step to a near value or a far one, of any parameter that leaves the graph as it is. */
static void move_parameter(struct setting *setting, const struct rules *rules, GRand *random)
{
    const struct param *param = NULL;
    int index = 0;
    do
        param = &common_params[index = g_rand_int_range(random, 0, COMMON_PARAM_COUNT)];
    while (param_rebuilds_graph(param) || param->kind == PARAM_TEXT ||
           (param->phase == PARAM_LOADER && g_rand_boolean(random)));
    double *value = &setting->values[index],
           now = isfinite(rules->values[index]) ? rules->values[index] : 200;
    if (!param_is_initial(param, *value) && g_rand_boolean(random))
        *value = param->initial;
    else if (param->kind == PARAM_FLAG || param->kind == PARAM_WORD)
        *value = now == 0;
    else
        *value =
            CLAMP(round((now + 1) * g_rand_double_range(random, 0.2, 1.5)), param->min, MIN(param->max, 1e4));
}

/* Vetoes or forces a call that the last run inlined, by a chain of any length, or takes a directive back. */
static void move_veto(DirectiveArray *directives, const struct plan *built, GRand *random)
{
    uint32_t pick = (uint32_t)g_rand_int_range(random, 0, (int32_t)built->instance_count);
    while (pick < built->instance_count && built->instances[pick].inliner != BY_CGSCC)
        pick++;
    if (directives->len && !g_rand_int_range(random, 0, 4))
        array_remove(directives, (guint)g_rand_int_range(random, 0, (int32_t)directives->len));
    else if (pick < built->instance_count)
        directives_add(
            directives,
            site_key(built, built->instances[pick].site, built->instances[pick].function,
                     (uint32_t)g_rand_int_range(random, 1, 3)),
            (enum directive_kind)g_rand_int_range(random, DIRECTIVE_VETO_COMPILE, DIRECTIVE_FORCE + 1));
    directives_normalize(directives);
}

/* Gives a level to a function of the last run, most often a large one. */
static void move_level(DirectiveArray *directives, const struct plan *built, GRand *random)
{
    uint32_t function = built->instances[g_rand_int_range(random, 0, (int32_t)built->instance_count)].root;
    directives_add(directives, level_key(built, function),
                   level_directive((enum optimize_for)g_rand_int_range(random, 0, OPTIMIZE_UNSET)));
    directives_normalize(directives);
}

/* Runs `setting` on `walker` and on a new runner, and requires the same result. */
static void expect_fresh_result(struct runner *walker, const struct setting *setting, int threads)
{
    struct error err;
    g_autoptr(Runner) fresh = runner_new(walker->testbed);
    fresh->detail = walker->detail;
    omp_set_num_threads(1);
    cr_assert(runner_run(fresh, setting, &err), "%s", err.message);
    omp_set_num_threads(threads);
    cr_assert(runner_run(walker, setting, &err), "%s", err.message);
    g_autoptr(GBytes) expected = g_byte_array_free_to_bytes(describe(fresh));
    g_autoptr(GBytes) got = g_byte_array_free_to_bytes(describe(walker));
    cr_assert(g_bytes_equal(expected, got), "%s", setting_spec(setting));
    cr_assert(fresh->pipeline->jobs_run == fresh->pipeline->jobs || !isnan(setting->values[P_MAX_FRAME]));
}

/* Gives the share of the jobs that were not run again. */
static double walk(const char *dataset, const char *spec, enum detail detail, unsigned steps)
{
    g_autoptr(Testbed) testbed = testbed_of_dataset(dataset);
    g_clear_pointer(&testbed->default_run, runner_free); /* No runner is to start with its objects. */
    g_autoptr(Runner) walker = runner_new(testbed);
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(spec));
    g_autoptr(DirectiveArray) directives = array_new(DirectiveArray);
    walker->detail = detail;
    run_spec(walker, spec);
    struct setting setting = walker->setting;
    setting.directives = directives;
    double jobs = 0, run = 0;
    for (unsigned step = 0; step < steps; step++) {
        if (step % 4 == 3)
            move_veto(directives, expanded_plan(walker->pipeline), random);
        else if (step % 8 == 5)
            move_level(directives, expanded_plan(walker->pipeline), random);
        else
            move_parameter(&setting, &walker->plan->rules, random);
        expect_fresh_result(walker, &setting, 1 + (int)(step % 3));
        jobs += walker->pipeline->jobs;
        run += walker->pipeline->jobs_run;
    }
    return 1 - (run / jobs);
}

Test(cache, a_walk_under_llvms_loader_gives_what_fresh_runs_give)
{
    cr_expect_gt(walk("mawk", "llvm:lto=thin", DETAIL_TOTALS, 150), 0.5);
    cr_expect_gt(walk("ninja", "llvm:lto=thin,opt-level=O3", DETAIL_TOTALS, 30), 0.5);
    cr_expect_gt(walk("cmark", "replay:lto=none", DETAIL_ALL, 60), 0.5);
    cr_expect_gt(walk("lua5.4", "llvm:lto=thin", DETAIL_LOADER, 30), 0.3);
    cr_expect_gt(walk("toml", "llvm", DETAIL_TOTALS, 40), 0.2);
    cr_expect_gt(walk("mawk", "llvm:lto=full", DETAIL_ALL, 40), 0.5);
}

Test(cache, a_walk_under_a_plan_for_the_whole_program_does_too)
{
    cr_expect_gt(walk("mawk", "hottest:lto=thin", DETAIL_TOTALS, 100), 0.5);
    cr_expect_gt(walk("cmark", "listed:lto=thin", DETAIL_TOTALS, 60), 0.5);
    cr_expect_gt(walk("cmark", "cluster:lto=thin,whole=1,max-frame=300", DETAIL_ALL, 40), 0.5);
}

static void walk_limits(const char *spec, enum detail detail)
{
    g_autoptr(Testbed) testbed = testbed_of_dataset("mawk");
    g_clear_pointer(&testbed->default_run, runner_free);
    g_autoptr(Runner) walker = runner_new(testbed);
    walker->detail = detail;
    run_spec(walker, spec);
    struct setting setting = walker->setting;
    static const double limits[] = {2, 0, 10, 5, 1000, 20, 3, 40, 1000, 1};
    int64_t least = INT64_MAX, most = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        setting.values[P_MAX_BLOAT] = limits[i];
        expect_fresh_result(walker, &setting, 1);
        least = MIN(least, walker->plan->size);
        most = MAX(most, walker->plan->size);
    }
    cr_expect_lt(least, most, "Some of the limits must bind.");
}

/* `cluster` goes on from snapshots. Its two searches share them only in the second of these settings. */
Test(cache, limits_of_growth_in_any_order_give_what_fresh_runs_give)
{
    walk_limits("cluster:lto=thin,min-gain=0,max-bloat=1", DETAIL_LOADER);
    walk_limits("cluster:lto=thin,min-gain=0.5,anticipate=30,max-bloat=1", DETAIL_TOTALS);
}

/* `main` and `other` each call a function of their own module, at costs of 100 and 200. */
Test(cache, a_threshold_redoes_only_the_module_whose_call_it_passes)
{
    g_autoptr(Testbed) testbed = testbed_of(
        "elsewhere:1:1\n 1: 1\n",
        "{'name': 'main', 'size': 5, 'calls': [{'callee': 'a', 'offset': 1}]}, "
        "{'name': 'a', 'size': 30, 'variants': [{'cost': 100, 'straight': false}]}]}, {'functions': ["
        "{'name': 'other', 'size': 5, 'calls': [{'callee': 'b', 'offset': 1}]}, "
        "{'name': 'b', 'size': 50, 'variants': [{'cost': 200, 'straight': false}]}");
    g_clear_pointer(&testbed->default_run, runner_free); /* No runner is to start with its objects. */
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->detail = DETAIL_TOTALS;
    static const struct {
        const char *spec;
        uint32_t jobs_run, inlined;
    } runs[] = {{"llvm:inline-threshold=100", 0, 0},
                {"llvm:inline-threshold=101", 1, 1},
                {"llvm:inline-threshold=200", 0, 1},
                {"llvm:inline-threshold=201,hint-threshold=5", 1, 2},
                {"llvm:inline-threshold=50", 0, 0} /* Both are still in the cache. */};
    run_spec(runner, "llvm:inline-threshold=10");
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        run_spec(runner, runs[i].spec);
        cr_expect_eq(runner->pipeline->jobs_run, runs[i].jobs_run, "%s", runs[i].spec);
        cr_expect_eq(runner->pipeline->cgscc_inlined, runs[i].inlined, "%s", runs[i].spec);
    }
}
