/* Instructions and time, worked out on paper with round weights. */
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

/*
 * main calls f 10 times, and puts 5 times. f runs its loop 100 times in all. For speed the work is 10 x 4 + 5
 * x 2 in main, and 10 x 20 + 100 x 2 in f: 450. For size, the loop takes 6.6 and not 2.
 */
static struct testbed *small_program(void)
{
    struct testbed *testbed =
        testbed_of_modules("[main]:15:10\n 1: 10 f:10\n 2: 5 puts:5\n[main:1 @ f]:110:10\n 1: 10\n 2: 100\n",
                           "{'functions': [{'name': 'main', 'size': 9, 'bytes': 96, 'frame_bytes': 16, "
                           "'blocks': [[5, 1], [4, 2]],"
                           " 'work': [40, 40, 20, 20], 'calls': [{'callee': 'f', 'offset': 1}, {'callee': "
                           "'puts', 'offset': 2, 'block': 1}]},"
                           "{'name': 'f', 'size': 9, 'bytes': 32, 'stack_bytes': 8, 'blocks': [[5, 1], [4, "
                           "2]], 'work': [200, 200, 20, 66]}]}");
    testbed->model.weights.costs[COST_INSTRUCTIONS] = (struct cost_weights){{[OVERHEAD_CALLS] = 10,
                                                                             [OVERHEAD_LOCALS] = 5,
                                                                             [OVERHEAD_SIZE] = 0.1,
                                                                             [OVERHEAD_MINSIZE] = 0.2,
                                                                             [OVERHEAD_SCALAR] = 1},
                                                                            .library = 1};
    testbed->model.weights.costs[COST_TIME] = (struct cost_weights){{[OVERHEAD_CALLS] = 2}, .library = 0.5};
    testbed->model.weights.library_call = 30;
    model_weigh_library(&testbed->model, 0, &testbed->baseline);
    return testbed;
}

static double cost_with(struct testbed *testbed, enum cost cost, const char *spec)
{
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, spec);
    return model_cost(&testbed->model, cost, &runner->terms);
}

Test(estimate, an_inlined_copy_saves_its_call_and_its_locals)
{
    g_autoptr(Testbed) testbed = small_program();
    cr_expect_float_eq(cost_with(testbed, COST_INSTRUCTIONS, "none:cleanup=0"), 450, 1e-3);
    cr_expect_float_eq(cost_with(testbed, COST_INSTRUCTIONS, "llvm:hot-count=1"), 450 - (10 * (10 + 5)),
                       1e-3);
    cr_expect_float_eq(cost_with(testbed, COST_TIME, "llvm:hot-count=1"), 450 - (10 * 2), 1e-3);
}

/* f's work for size is 860, which is 340 over 1.3 times its 400 for speed. */
Test(estimate, a_level_costs_in_the_code_that_runs_at_it)
{
    g_autoptr(Testbed) testbed = small_program();
    cr_expect_float_eq(cost_with(testbed, COST_INSTRUCTIONS, "none:cleanup=0,optimize-for=size"),
                       450 + 45 + 340, 1e-2);
    cr_expect_float_eq(cost_with(testbed, COST_INSTRUCTIONS, "none:cleanup=0,optimize-for=minsize"),
                       450 + 45 + 90 + 340, 1e-2);
    const char *list = keep(g_strconcat("vetoes=", scratch_file("levels", "size main\n"), NULL));
    cr_expect_float_eq(
        cost_with(testbed, COST_INSTRUCTIONS, keep(g_strconcat("none:cleanup=0,", list, NULL))), 450 + 5,
        1e-2);
    /* A copy has the level of the function that it is in. */
    cr_expect_float_eq(
        cost_with(testbed, COST_INSTRUCTIONS, keep(g_strconcat("llvm:hot-count=1,", list, NULL))),
        300 + 45 + 340, 1e-2);
}

Test(estimate, libraries_take_their_share_or_else_so_much_for_each_call)
{
    g_autoptr(Testbed) testbed = small_program();
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "none:cleanup=0");
    model_weigh_library(&testbed->model, 0.25, &runner->terms);
    cr_expect_float_eq(model_cost(&testbed->model, COST_INSTRUCTIONS, &runner->terms), 450 + 150, 1e-3);
    cr_expect_float_eq(model_cost(&testbed->model, COST_TIME, &runner->terms), 450 + 75, 1e-3);
    model_weigh_library(&testbed->model, NAN, &runner->terms);
    cr_expect_float_eq(testbed->model.library_instructions, 5 * 30, 1e-3);
}

Test(estimate, speedup_is_of_time_and_instructions_are_beside_it)
{
    g_autoptr(Testbed) testbed = small_program();
    g_autoptr(Runner) runner = runner_new(testbed);
    /* Both the baseline and the default inline f. */
    run_spec(runner, "none:cleanup=0");
    cr_expect_float_eq(runner->totals.instructions, 450.0 / 300, 1e-6);
    cr_expect_float_eq(runner->totals.speedup, 430.0 / 450, 1e-6);
}

/* Three quarters of g's bytes are the copy, and its own frame of 16 bytes leaves four registers. */
Test(estimate, a_crowded_function_saves_more_registers_on_each_entry)
{
    g_autoptr(Testbed) testbed =
        testbed_of("[main]:7:1\n 1: 7 g:7\n[main:1 @ g]:7:7\n 1: 7 f:7\n",
                   "{'name': 'main', 'size': 9, 'calls': [{'callee': 'g', 'offset': 1}]},"
                   "{'name': 'g', 'size': 9, 'bytes': 50, 'frame_bytes': 16, 'attributes': ['noinline'], "
                   "'calls': [{'callee': 'f', 'offset': 1}]},"
                   "{'name': 'f', 'size': 9, 'bytes': 150}");
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "llvm:hot-count=1");
    cr_expect_float_eq(runner->terms.overhead[OVERHEAD_SPILLS], 7 * 4 * 0.75, 1e-4);
}

Test(estimate, a_study_gives_the_share_of_its_libraries)
{
    static const char change[] =
        "inlinesim run $T/s --policy none:cleanup=0 --format json | jq .summary.instructions";
    shell_ok("cp -r datasets/rapidxml $T/s && jq '.library_share = 0' datasets/rapidxml/study.json "
             ">$T/s/study.json");
    double alone = g_ascii_strtod(shell_ok(change), NULL) - 1;
    shell_ok("jq '.library_share = 0.75' datasets/rapidxml/study.json >$T/s/study.json");
    cr_expect_gt(alone, 0.05);
    cr_expect_float_eq(g_ascii_strtod(shell_ok(change), NULL) - 1, alone / 4, 1e-6);
    expect_contains(
        shell("jq '.library_share = 39' datasets/rapidxml/study.json >$T/s/study.json && inlinesim run $T/s")
            .err,
        "\"library_share\" must be from 0 to 1");
}

Test(estimate, no_part_and_no_function_is_below_zero)
{
    static const char *const inputs[] = {"datasets/aarch64/duktape",
                                         "datasets/toml/cs.afdo.gz --policy replay",
                                         "datasets/toml --set optimize-for=minsize"};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
        shell_ok("inlinesim run %s --format json | jq -e '[.functions[], .callees[] | .text_bytes, "
                 ".hot_bytes // 0] | min >= 0'",
                 inputs[i]);
    g_autoptr(Testbed) testbed = testbed_of_dataset("tinyobj");
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "llvm");
    for (uint32_t f = 0; f < testbed->program->function_count; f++) {
        for (int part = 0; part < CODE_PARTS; part++)
            cr_assert_geq(runner->code[f].parts[part], 0);
        for (int part = 0; part < OVERHEAD_PARTS; part++)
            cr_assert_geq(runner->overhead[f].parts[part], 0);
        cr_assert_geq(model_function_bytes(&testbed->model, &runner->code[f]), 0);
    }
}
