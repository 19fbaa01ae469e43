/* Every view tells the same story, against the same references. */
#include "sim/analysis/reading.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

Test(outcomes, each_target_of_an_indirect_call_has_its_own_reason)
{
    g_autoptr(Testbed) testbed = testbed_of(
        "[main]:2000:1\n 1: 1005 a:1000 b:5\n[main:1 @ a]:1000:1000\n 1: 1000\n[main:1 @ b]:5:5\n 1: 5\n",
        "{'name': 'main', 'size': 9, 'calls': [{'kind': 'indirect', 'offset': 1}]},"
        "{'name': 'a', 'size': 9, 'attributes': ['no-profile']}, {'name': 'b', 'size': 9}");
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->detail = DETAIL_ALL;
    run_spec(runner, "llvm:hot-count=100,cleanup=0");
    g_autoptr(Outcomes) outcomes = outcomes_new(runner);
    for (uint32_t c = 2; c < 4; c++) {
        const struct context_outcome *context = &outcomes->contexts[c];
        cr_expect_str_eq(reason_name(context->reason),
                         *context->call->name == 'a' ? "not-promotable" : "cold");
    }
}

Test(outcomes, the_listed_decisions_add_up_to_the_totals)
{
    for (unsigned seed = 0; seed < 60; seed++) {
        struct random_program program = random_program(seed, 3 + (seed % 10), seed % 2);
        g_autoptr(Testbed) testbed = testbed_of(program.profile, program.functions);
        g_autoptr(Runner) runner = runner_new(testbed);
        runner->detail = DETAIL_ALL;
        run_spec(runner, seed % 3 ? "llvm" : "cluster");
        g_autoptr(Outcomes) outcomes = outcomes_new(runner);
        double inlined[BY_POLICY + 1] = {0};
        for (guint i = 0; i < outcomes->decisions->len; i++)
            inlined[outcomes_decision(outcomes, i)->inliner] +=
                outcomes_decision(outcomes, i)->decision.inlined;
        cr_expect(inlined[BY_CGSCC] == runner->totals.cleanup_inlined, "seed %u", seed);
        cr_expect(seed % 3 == 0 || inlined[BY_POLICY] == runner->totals.inlined, "seed %u", seed);
    }
}

static int largest_count_first(const void *a, const void *b)
{
    return COMPARE(((const struct listed_decision *)b)->decision.count,
                   ((const struct listed_decision *)a)->decision.count);
}

Test(outcomes, the_hottest_decisions_are_those_of_the_whole_table)
{
    g_autoptr(Testbed) testbed = testbed_of_dataset("lua5.4");
    g_autoptr(Runner) brief = runner_new(testbed);
    g_autoptr(Runner) full = runner_new(testbed);
    full->detail = DETAIL_ALL;
    static const char *const specs[] = {"llvm:lto=thin", "llvm:lto=full", "llvm:lto=thin,prioritized=0"};
    for (size_t s = 0; s < G_N_ELEMENTS(specs); s++) {
        run_spec(brief, specs[s]);
        run_spec(full, specs[s]);
        g_auto(HottestDecisions) hottest = outcomes_hottest_decisions(brief);
        g_autoptr(Outcomes) outcomes = outcomes_new(full);
        cr_assert_gt(outcomes->policy_decisions, outcomes->planned_decisions);
        cr_assert_eq(hottest.all.len, outcomes->policy_decisions, "%s", specs[s]);
        array_sort(array_resize(outcomes->decisions, hottest.all.len), largest_count_first);
        uint32_t same = 0;
        for (uint32_t i = 0; i < hottest.all.len; i++) {
            const struct listed_decision *listed = outcomes_decision(outcomes, i);
            const struct decision *got = hottest.all.at[i].decision, *wanted = &listed->decision;
            same += got->caller == wanted->caller && got->callee == wanted->callee &&
                    got->count == wanted->count && got->reason == wanted->reason &&
                    hottest.all.at[i].depth == site_of_decision(listed).depth;
        }
        cr_expect_eq(same, hottest.all.len, "%s", specs[s]);
    }
}

Test(outcomes, runs_of_other_builds_share_the_testbeds_baseline_and_default)
{
    g_autoptr(Testbed) testbed = testbed_of_dataset("stb");
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "llvm");
    const struct totals usual = runner->totals, *got = &runner->totals;
    const char *const specs[] = {"llvm:gc-sections=0", "llvm:opt-level=O3", "llvm:opt-level=Os",
                                 "llvm:lto=thin", "llvm:lto=full"};
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++) {
        run_spec(runner, specs[i]);
        double size = got->text_bytes / usual.text_bytes;
        cr_expect(size != 1, "%s", specs[i]);
        cr_expect_float_eq(1 + got->bloat_vs_default, size, 1e-4, "%s", specs[i]);
        cr_expect_float_eq((1 + got->bloat) / (1 + usual.bloat), size, 1e-4, "%s", specs[i]);
        cr_expect_float_eq(got->speedup / usual.speedup, got->speedup_vs_default, 1e-9, "%s", specs[i]);
    }
}

Test(outcomes, a_build_that_the_user_describes_moves_the_default_too)
{
    shell_ok("inlinesim run datasets/stb --set opt-level=Os --format json | jq -e '.summary.bloat_vs_default "
             "== 0'");
    shell_ok("inlinesim sweep datasets/stb --vary opt-level=O2,Os --format json | jq -e '[.. | "
             ".bloat_vs_default? | numbers] | max == 0 and min < -0.1'");
    expect_contains(
        shell("inlinesim tune " TINY " --policy llvm --policy llvm:opt-level=Os --goal size --out $T/out")
            .err,
        "describes another build");
}

Test(outcomes, a_kind_of_lto_that_the_facts_were_not_made_for_narrows_no_error_bar)
{
    static const char *const targets[] = {"x86_64-pc-linux-gnu", "aarch64-linux-gnu"};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        g_autoptr(Testbed) testbed = testbed_of_modules(
            "main:9:1\n 1: 9\n",
            keep(
                g_strdup_printf("{'target': '%s', 'functions': [{'name': 'main', 'size': 9}]}", targets[i])));
        g_autoptr(Runner) runner = runner_new(testbed);
        run_spec(runner, "llvm");
        const struct error_bars plain = runner_error_bars(runner);
        run_spec(runner, "llvm:lto=thin");
        cr_expect_geq(runner_error_bars(runner).size, plain.size);
        cr_expect_geq(runner->totals.speedup_high / runner->totals.speedup, 1 + plain.speed - 1e-9);
    }
}
