/* What one run takes over from another must be what it would have made itself. */
#include "sim/batch.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static struct totals fresh_totals(struct testbed *testbed, const struct setting *setting)
{
    struct error err;
    g_autoptr(Runner) runner = runner_new(testbed);
    runner_start(runner, setting); /* It forgets any plan that it has taken over. */
    cr_assert(runner_run(runner, setting, &err), "%s", err.message);
    return runner->totals;
}

static void expect_same_totals(const struct totals *got, const struct totals *expected, unsigned seed)
{
    for (const struct figure *figure = figures; figure->key; figure++)
        cr_assert_eq(figure_value(figure, got), figure_value(figure, expected), "%s, seed %u", figure->key,
                     seed);
}

Test(reuse, a_walk_over_the_thresholds_gives_the_totals_of_fresh_runs)
{
    unsigned reused = 0, runs = 0;
    for (unsigned seed = 0; seed < 40; seed++) {
        struct random_program program = random_program(seed, 12, seed % 2);
        g_autoptr(Testbed) testbed = testbed_of(program.profile, program.functions);
        g_autoptr(Runner) runner = runner_new(testbed);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct setting setting = setting_default(&policy_llvm);
        runner->detail = DETAIL_TOTALS;
        setting.values[P_LTO] = seed % 3;
        setting.values[P_INLINE_SIZE] = 1;
        setting.values[P_HOT_THRESHOLD] = setting.values[P_COLD_THRESHOLD] = 0;
        for (int step = 0; step < 60; step++, runs++) {
            struct error err;
            setting.values[step % 2 ? P_HOT_THRESHOLD : P_COLD_THRESHOLD] += g_rand_int_range(random, -5, 12);
            uint64_t version = step ? runner->pipeline->version : 0;
            cr_assert(runner_run(runner, &setting, &err));
            reused += runner->pipeline->version == version;
            const struct totals expected = fresh_totals(testbed, &setting);
            expect_same_totals(&runner->totals, &expected, seed);
        }
    }
    cr_expect(reused > runs / 4 && reused < runs - 100, "%u of %u", reused, runs);
}

/* Gives whether the run before it still held. */
static bool keeps_run(struct runner *runner, const char *spec)
{
    uint64_t version = runner->pipeline->version;
    run_spec(runner, spec);
    return runner->pipeline->version == version;
}

Test(reuse, only_a_threshold_that_passes_no_cost_keeps_the_run)
{
    g_autoptr(Testbed) testbed =
        testbed_of("[main]:9:1\n 1: 9 leaf:9\n[main:1 @ leaf]:9:9\n 1: 9\n",
                   "{'name': 'main', 'size': 5, 'calls': [{'callee': 'leaf', 'offset': 1, 'cost': 500}]},"
                   "{'name': 'leaf', 'size': 90}");
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->detail = DETAIL_TOTALS;
    run_spec(runner, "llvm:hot-count=1");
    cr_expect(keeps_run(runner, "llvm:hot-count=1,hot-threshold=501"));
    cr_expect(keeps_run(runner, "llvm:hot-count=8,hot-threshold=501"));
    cr_expect_eq(runner->totals.hot_count, 8);
    cr_expect_eq(runner->totals.inlined, 1);
    cr_expect_not(keeps_run(runner, "llvm:hot-count=8,hot-threshold=500"));
    cr_expect_eq(runner->totals.inlined, 0);

    /* `main` has 5 instructions, so it reaches its limit of growth only once limit-min is no higher. */
    cr_expect(keeps_run(runner, "llvm:hot-count=8,hot-threshold=500,growth-limit=1,limit-min=6"));
    cr_expect_not(keeps_run(runner, "llvm:hot-count=8,hot-threshold=500,growth-limit=1,limit-min=5"));

    /* Decisions show the threshold, so a runner that keeps them makes them again. */
    runner->detail = DETAIL_LOADER;
    cr_expect_not(keeps_run(runner, "llvm:hot-count=8,hot-threshold=499,growth-limit=1"));
    cr_expect_eq(runner->plan->decisions->at[0].threshold, 499);
}

Test(reuse, a_list_of_calls_that_is_edited_between_runs_is_read_again)
{
    g_autoptr(Testbed) testbed =
        testbed_of("[main]:9:1\n 1: 9 leaf:9\n[main:1 @ leaf]:9:9\n 1: 9\n",
                   "{'name': 'main', 'size': 5, 'calls': [{'callee': 'leaf', 'offset': 1, 'cost': 5}]},"
                   "{'name': 'leaf', 'size': 9}");
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->detail = DETAIL_TOTALS;
    static const struct {
        const char *spec, *line;
        double inlined, cleanup_inlined;
    } runs[] = {{"listed:file=", "force main:1 @ leaf\n", 1, 0},
                {"listed:file=", "leave main:1 @ leaf\n", 0, 1},
                {"none:vetoes=", "leave main:1 @ leaf\n", 0, 1},
                {"none:vetoes=", "veto main:1 @ leaf\n", 0, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autofree char *spec = g_strconcat(runs[i].spec, scratch_file("calls.txt", runs[i].line), NULL);
        run_spec(runner, spec);
        cr_expect_eq(runner->totals.inlined, runs[i].inlined, "%zu", i);
        cr_expect_eq(runner->totals.cleanup_inlined, runs[i].cleanup_inlined, "%zu", i);
    }
}

Test(reuse, the_first_run_of_the_default_is_that_of_loading)
{
    struct error err;
    g_autoptr(Testbed) testbed = testbed_of_dataset("cmark");
    const struct plan *loaded = testbed->default_run->plan;
    g_autoptr(Runner) runner = runner_new(testbed);
    cr_assert(runner_run(runner, &testbed->usual_setting, &err));
    cr_expect_eq(runner->plan, loaded);
    const struct totals expected = fresh_totals(testbed, &testbed->usual_setting);
    expect_same_totals(&runner->totals, &expected, 0);
}

/* There are more graphs than the cache keeps, so threads drop those that others still use. */
Test(reuse, a_batch_over_many_graphs_gives_the_totals_of_fresh_runs)
{
    enum { COUNT = 200, GRAPHS = 50 };
    struct random_program program = random_program(3, 14, false);
    g_autoptr(Testbed) testbed = testbed_of(program.profile, program.functions);
    g_autofree struct setting *settings = g_new(struct setting, COUNT);
    g_autofree struct totals *totals = g_new(struct totals, COUNT);
    for (unsigned i = 0; i < COUNT; i++) {
        settings[i] = setting_default(&policy_llvm);
        settings[i].values[P_TRIM_COLD] = 1;
        settings[i].values[P_COLD_CONTEXT_COUNT] = 40 * (i % GRAPHS);
    }
    struct error err;
    cr_assert(batch_run(testbed, settings, totals, COUNT, 4, &err));
    cr_expect_neq(totals[0].calls_removed, totals[GRAPHS - 1].calls_removed);
    for (unsigned i = 0; i < COUNT; i++) {
        const struct totals expected = fresh_totals(testbed, &settings[i]);
        expect_same_totals(&totals[i], &expected, i);
    }
}

Test(reuse, the_cache_of_graphs_forgets_the_oldest)
{
    g_autoptr(Testbed) testbed = testbed_of("[main]:9:1\n 1: 9\n", NULL);
    struct setting setting = setting_default(&policy_llvm);
    setting.values[P_MAX_CONTEXT_DEPTH] = 1;
    const struct prepared_graph *first = prepared_cache_get(testbed->prepared, setting.values);
    for (int others = 2; others <= 40; others += 38) {
        for (int depth = 2; depth <= others; depth++) {
            setting.values[P_MAX_CONTEXT_DEPTH] = depth;
            prepared_graph_release(prepared_cache_get(testbed->prepared, setting.values));
        }
        const struct prepared_graph *again = prepared_cache_get(testbed->prepared, first->values);
        cr_expect_eq(again == first, others == 2);
        prepared_graph_release(again);
    }
    prepared_graph_release(first);
}
