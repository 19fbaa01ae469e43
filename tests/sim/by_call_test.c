/* Tuning by call: the local search, what builds teach it, and the review of its result. */
#include "sim/tune/climb.h"
#include "sim/tune/lessons.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

/* main calls each of two functions of 400 bytes twice: `hot` 1000 and 2 times, and `warm` 50 and 2 times. */
#define CALLEE(name)                                                                                         \
    "{'name': '" name "', 'size': 100, 'bytes': 400, 'variants': [{'cost': 200, 'straight': false}]}"
static const char functions[] =
    "{'name': 'main', 'size': 20, 'bytes': 100, 'calls': [{'callee': 'hot', 'offset': 1}, {'callee': 'hot', "
    "'offset': 2},"
    " {'callee': 'warm', 'offset': 3}, {'callee': 'warm', 'offset': 4}]}," CALLEE("hot") "," CALLEE("warm");
static const char profile[] = "main:1054:1\n 1: 1000 hot:1000\n 2: 2 hot:2\n 3: 50 warm:50\n 4: 2 warm:2\n"
                              "hot:100000:1002\n 0: 1002\n 1: 98998\nwarm:5000:52\n 0: 52\n 1: 4948\n";

static struct setting setting_of(const char *spec)
{
    struct error err;
    struct setting setting = setting_default(spec_policy(spec, &err));
    cr_assert(setting_apply_spec(&setting, spec, &err));
    return setting;
}

/* The calls that are still made once the search has met a target, given as changes from its start. */
static double calls_after(const char *spec, struct estimate room)
{
    g_autoptr(Testbed) testbed = testbed_of(profile, functions);
    g_autoptr(Runner) runner = runner_new(testbed);
    struct climb climb = {runner, .runs_left = 40};
    const struct setting setting = setting_of(spec);
    cr_assert(climb_start(&climb, &setting));
    const struct estimate target = {climb.first.bytes + room.bytes,
                                    climb.first.instructions + room.instructions};
    climb_to(&climb, target, 30);
    cr_assert(climb_restore(&climb));
    cr_expect(climb.figures.bytes <= target.bytes && climb.figures.instructions <= target.instructions);
    climb_clear(&climb);
    return runner->totals.calls;
}

Test(by_call, for_size_it_gives_up_the_coldest_copies_that_the_target_allows)
{
    /* The CGSCC inliner takes all four, and a call costs about 14 instructions. */
    const char *spec = "none:hot-count=2000,cold-count=0,gc-sections=0";
    cr_expect_eq(calls_after(spec, (struct estimate){INFINITY, 0}), 0);
    cr_expect_eq(calls_after(spec, (struct estimate){INFINITY, 200}), 4);
    cr_expect_eq(calls_after(spec, (struct estimate){INFINITY, 2000}), 54);
}

Test(by_call, for_speed_it_forces_the_hottest_calls_that_fit)
{
    const char *spec = "none:hot-count=2000,cold-count=0,gc-sections=0,inline-threshold=0,hint-threshold=0";
    cr_expect_eq(calls_after(spec, (struct estimate){0, INFINITY}), 1054);
    cr_expect_eq(calls_after(spec, (struct estimate){600, INFINITY}), 54);
    cr_expect_eq(calls_after(spec, (struct estimate){1100, INFINITY}), 4);
}

Test(by_call, it_frees_a_body_that_llvm_leaves_at_a_cold_call)
{
    g_autoptr(Testbed) testbed =
        testbed_of("main:9:1\n 2: 9\n", "{'name': 'main', 'size': 9, 'bytes': 50, 'calls': [{'callee': "
                                        "'once', 'offset': 1, 'arguments': 6}]},"
                                        "{'name': 'once', 'size': 99, 'bytes': 400, 'parameters': 6, "
                                        "'linkage': 'local', 'variants': [{'cost': 500, 'share': 70}]}");
    g_autoptr(Runner) runner = runner_new(testbed);
    struct climb climb = {runner, .runs_left = 10};
    cr_assert(climb_start(&climb, &testbed->usual_setting));
    cr_expect(runner->pipeline->functions[1].linked);
    climb_to(&climb, (struct estimate){INFINITY, climb.first.instructions}, 10);
    cr_assert(climb_restore(&climb));
    cr_expect_not(runner->pipeline->functions[1].linked);
    climb_clear(&climb);
}

Test(by_call, a_gentle_search_spares_the_busy_functions)
{
    g_autoptr(Testbed) testbed = testbed_of_dataset("mawk");
    g_autoptr(Runner) runner = runner_new(testbed), usual = runner_new(testbed);
    run_spec(usual, "llvm");
    struct climb climb = {runner, .gentle = true, .runs_left = 30};
    cr_assert(climb_start(&climb, &testbed->usual_setting));
    climb_to(&climb, (struct estimate){INFINITY, climb.first.instructions * 1.5}, 30);
    cr_assert(climb_restore(&climb));
    cr_expect(climb.figures.bytes < 0.98 * climb.first.bytes && climb.setting.policy == &policy_llvm);
    unsigned busy = 0;
    for (uint32_t f = 0; f < testbed->program->function_count; f++) {
        if (usual->pipeline->functions[f].samples < 0.02 * (double)testbed->graph->samples)
            continue;
        busy++;
        cr_expect_float_eq(runner_function_bytes(runner, f), runner_function_bytes(usual, f), 2);
    }
    cr_expect_gt(busy, 3);
    climb_clear(&climb);
}

static struct estimate taught(const struct lessons *lessons, struct runner *runner, const char *spec)
{
    run_spec(runner, spec);
    g_autoptr(GArray) ledger = ledger_of(runner);
    return lessons_total(lessons, ledger);
}

Test(by_call, lessons_give_back_each_build_and_say_which_did_a_function_better)
{
    static const char *const specs[] = {"none:cleanup=0,gc-sections=0",
                                        "none:hot-count=2000,cold-count=10,gc-sections=0"};
    /* A part that LLVM has split off counts with its function, and the C library's code with none. */
    static const struct measured_function builds[][5] = {
        {{"main", 150, 9000},
         {"hot.llvm.7", 300, 400000},
         {"hot.cold", 50, 0},
         {"warm", 500, 20000},
         {"puts", 99, 99}},
        {{"main", 2000, 480000}, {"hot", 350, 800}, {"warm", 500, 800}, {"puts", 99, 99}, {"_start", 9, 9}}};
    g_autoptr(Testbed) testbed = testbed_of(profile, functions);
    g_autoptr(Runner) runner = runner_new(testbed);
    struct lessons *lessons = lessons_new(testbed);
    runner->record = true;
    for (uint32_t i = 0; i < 2; i++) {
        run_spec(runner, specs[i]);
        cr_expect_eq(lessons_add(lessons, runner, &builds[i][4], 1), NONE);
        cr_expect_eq(lessons_add(lessons, runner, builds[i], 5), i);
    }
    struct estimate first = taught(lessons, runner, specs[0]), second = taught(lessons, runner, specs[1]);
    cr_expect_float_eq(first.bytes, 1000, 1);
    cr_expect_float_eq(second.bytes, 2850, 1);
    cr_expect_float_eq(second.instructions / first.instructions, 481600.0 / 429000, 0.002, "%g",
                       second.instructions / first.instructions);
    g_autoptr(GArray) ledger = ledger_of(runner);
    struct estimate regret = lessons_regret(lessons, 0, ELEMENTS(ledger, struct ledger_entry));
    cr_expect(regret.bytes > 0 && regret.instructions > 0, "%g %g", regret.bytes, regret.instructions);
    cr_expect_float_eq(lessons_regret(lessons, 1, ELEMENTS(ledger, struct ledger_entry)).bytes, 0, 1);
    lessons_free(lessons);
}

#define TUNE                                                                                                 \
    "inlinesim tune datasets/mawk/cs.afdo.gz --program datasets/mawk/O3-facts.json.gz --goal size "          \
    "--tolerance 10 --points 12 --policy llvm "

Test(by_call, the_result_s_list_gives_the_same_run_and_its_review_adds_up)
{
    expect_contains(shell_ok(TUNE "--by-call 40 --out $T/calls && " TUNE "--out $T/settings >$T/log"),
                    "moves by call from llvm");
    shell_ok("jq -se '.[0].result.summary.text_bytes < .[1].result.summary.text_bytes and "
             ".[1].result.by_call == null' $T/{calls,settings}/tune.json");
    shell_ok("inlinesim run datasets/mawk/cs.afdo.gz --program datasets/mawk/O3-facts.json.gz --format json "
             "--policy \"$(jq -r .result.policy $T/calls/tune.json)\" |"
             "jq -e --slurpfile tuned $T/calls/tune.json '.summary == $tuned[0].result.summary'");
    shell_ok("jq -e '.result.summary as $s | ($s.text_bytes - $s.text_bytes / (1 + $s.bloat_vs_default)) as "
             "$change | .review |"
             "(([.shrank[], .grew[] | .bytes_change] | add) / $change | . > 0.9 and . < 1.1) and (.measured "
             "| not) and"
             "(.calls[0] | .bytes_change < 0 and .copies_after < .copies_before and .line > 0 and (.file | "
             "endswith(\".c\")))' $T/calls/tune.json");
    cr_expect_eq(shell(TUNE "--by-call 40 --flags-only --out $T/calls").status, 2);
}
