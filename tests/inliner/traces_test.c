/* A run that repeats single functions from their traces must give what a run without any traces gives. */
#include "tests/support/fixtures.h"

#include <criterion/criterion.h>

/* A run that keeps every decision neither reads traces nor records them. */
static void expect_untraced_totals(struct runner *walker, const struct setting *setting, const char *what)
{
    struct error err;
    g_autoptr(Runner) plain = runner_new(walker->testbed);
    plain->detail = DETAIL_ALL;
    cr_assert(runner_run(plain, setting, &err), "%s", err.message);
    cr_assert(runner_run(walker, setting, &err), "%s", err.message);
    for (const struct figure *figure = figures; figure->key; figure++)
        cr_assert_eq(figure_value(figure, &walker->totals), figure_value(figure, &plain->totals),
                     "%s of %s, %s", figure->key, what, setting_spec(setting));
}

static struct runner *new_walker(struct testbed *testbed, const char *spec)
{
    g_clear_pointer(&testbed->default_run, runner_free); /* No runner is to start with its objects. */
    struct runner *walker = runner_new(testbed);
    walker->detail = DETAIL_TOTALS;
    run_spec(walker, spec);
    return walker;
}

/* Moves one threshold at a time, by up to a factor, and so comes back near earlier settings. */
static void walk(struct testbed *testbed, const char *spec, unsigned seed, unsigned steps, double factor)
{
    static const enum common_param moved[] = {
        P_HOT_COUNT,    P_HOT_COUNT, P_COLD_COUNT,       P_HOT_THRESHOLD,          P_COLD_THRESHOLD,
        P_GROWTH_LIMIT, P_LIMIT_MIN, P_INLINE_THRESHOLD, P_HOT_CALLSITE_THRESHOLD, P_IMPORT_LIMIT};
    g_autoptr(Runner) walker = new_walker(testbed, spec);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree char *what = g_strdup_printf("seed %u", seed);
    const struct rules usual = walker->plan->rules;
    struct setting setting = walker->setting;
    for (unsigned step = 0; step < steps; step++) {
        enum common_param param = moved[g_rand_int_range(random, 0, G_N_ELEMENTS(moved))];
        setting_set(&setting, param,
                    round((usual.values[param] + 1) * pow(factor, g_rand_double_range(random, -1, 1))));
        expect_untraced_totals(walker, &setting, what);
    }
}

Test(traces, walks_on_random_programs)
{
    static const char *const specs[] = {
        "llvm:hot-count=100,hot-threshold=150,inline-threshold=80,growth-limit=3,limit-min=20",
        "priority:hot-count=20,hot-threshold=80,lto=thin,import-limit=20",
        "replay:hot-count=400,hot-threshold=100,lto=full",
        "llvm:hot-count=100,hot-threshold=100,top-down=0,recursive-inline=1",
        "priority:hot-count=20,inline-size=1,hot-threshold=100,lto=full"};
    for (unsigned seed = 0; seed < 60; seed++) {
        struct random_program program = random_program(seed, 14, seed % 2);
        g_autoptr(Testbed) testbed = testbed_of(program.profile, program.functions);
        walk(testbed, specs[seed % G_N_ELEMENTS(specs)], seed, 25, 8);
    }
}

/* These have what random programs lack: modules, indirect calls, pools, and a cycle of many functions. */
Test(traces, walks_on_real_programs)
{
    static const char *const cases[][2] = {{"mawk", "llvm:lto=thin"},
                                           {"lua5.4", "llvm:lto=full"},
                                           {"msgpack", "llvm:lto=thin"},
                                           {"cmark", "replay"}};
    for (unsigned i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Testbed) testbed = testbed_of_dataset(cases[i][0]);
        walk(testbed, cases[i][1], i, 12, 3);
    }
}

/*
 * In one module, `main` calls `middle` and `aside`, which are too large to inline. Those call `dear` and
 * `cheap`, at costs of 200 and 10.
 */
Test(traces, a_threshold_redoes_only_the_functions_that_it_reaches)
{
    g_autoptr(Testbed) testbed =
        testbed_of("elsewhere:1:1\n 1: 1\n",
                   "{'name': 'main', 'size': 5, 'calls': [{'callee': 'middle', 'offset': 1}, {'callee': "
                   "'aside', 'offset': 2}]},"
                   "{'name': 'middle', 'size': 900, 'calls': [{'callee': 'dear', 'offset': 1}]},"
                   "{'name': 'aside', 'size': 900, 'calls': [{'callee': 'cheap', 'offset': 1}]},"
                   "{'name': 'dear', 'size': 50, 'variants': [{'cost': 200, 'straight': false}]},"
                   "{'name': 'cheap', 'size': 5, 'variants': [{'cost': 10, 'straight': false}]}");
    g_autoptr(Runner) runner = new_walker(testbed, "llvm:inline-threshold=100");
    cr_expect_eq(runner->pipeline->visits_run, 5);
    cr_expect_eq(runner->pipeline->cgscc_inlined, 1);
    run_spec(runner, "llvm:inline-threshold=201");
    cr_expect_eq(runner->pipeline->visits_run, 2, "`middle` changes, so `main` must price it again.");
    cr_expect_eq(runner->pipeline->cgscc_inlined, 2);
    run_spec(runner, "llvm:inline-threshold=5");
    cr_expect_eq(runner->pipeline->visits_run, 2, "Now `aside` changes, and `middle` has its first trace.");
    cr_expect_eq(runner->pipeline->cgscc_inlined, 0);
}

/* `main` calls `leaf` 9 times, at a cost that is under the loader's thresholds for both hot and cold calls.
 */
Test(traces, a_hot_count_that_changes_no_fate_keeps_the_run)
{
    g_autoptr(Testbed) testbed =
        testbed_of("[main]:9:1\n 1: 9 leaf:9\n[main:1 @ leaf]:9:9\n 1: 9\n",
                   "{'name': 'main', 'size': 5, 'calls': [{'callee': 'leaf', 'offset': 1, 'cost': 10}]},"
                   "{'name': 'leaf', 'size': 4}");
    g_autoptr(Runner) runner = new_walker(testbed, "llvm:hot-count=1,inline-size=1");
    uint64_t version = runner->pipeline->version;
    run_spec(runner, "llvm:hot-count=100,inline-size=1");
    cr_expect_eq(runner->pipeline->version, version);
    cr_expect_eq(runner->totals.inlined, 1);
    run_spec(runner, "llvm:hot-count=100,inline-size=1,cold-threshold=10");
    cr_expect_eq(runner->totals.inlined, 0);
}

/*
 * `a` and `b` call each other, and each inlines a whole chain of functions that are compiled for the least
 * size, one in each round. The chain is longer than the rounds that are traced.
 */
Test(traces, a_cycle_with_many_rounds_takes_memory_in_proportion)
{
    size_t bytes[2];
    for (unsigned i = 0, length = 100; i < 2; i++, length *= 10) {
        g_autoptr(GString) functions = g_string_new("{'name': 'a', 'size': 900, 'calls': [{'callee': 'b', "
                                                    "'offset': 1}, {'callee': 'f0', 'offset': 2}]},"
                                                    "{'name': 'b', 'size': 900, 'calls': [{'callee': 'a', "
                                                    "'offset': 1}, {'callee': 'f0', 'offset': 2}]}");
        for (unsigned f = 0; f < length; f++)
            g_string_append_printf(
                functions,
                ",{'name': 'f%u', 'size': 12, 'attributes': ['optsize', 'minsize'], 'variants': "
                "[{'cost': 40, 'straight': false}], 'calls': [{'callee': 'f%u', 'offset': 1}]}",
                f, f + 1);
        g_autoptr(Testbed) testbed = testbed_of("elsewhere:1:1\n 1: 1\n", functions->str);
        g_autoptr(Runner) runner = new_walker(testbed, "llvm");
        cr_expect_eq(runner->pipeline->cgscc_inlined, 2UL * length);
        expect_untraced_totals(runner, &runner->setting, "a chain");
        bytes[i] = runner->pipeline->store->bytes;
    }
    cr_expect_lt(bytes[1], 14 * bytes[0]);
}
