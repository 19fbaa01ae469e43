/* Tuning by call: the local search, what builds teach it, and the review of its result. */
#include "inliner/plan/levels.h"
#include "sim/by_call/climb.h"
#include "sim/tune/levels.h"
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
static double calls_after(const char *spec, struct delta room)
{
    g_autoptr(Testbed) testbed = testbed_of(profile, functions);
    g_autoptr(Runner) runner = runner_new(testbed);
    struct climb climb = {runner, .runs_left = 40};
    const struct setting setting = setting_of(spec);
    cr_assert(climb_start(&climb, &setting));
    const struct delta target = {climb.first.bytes + room.bytes, climb.first.cost + room.cost};
    climb_to(&climb, target, 30);
    cr_assert(climb_restore(&climb));
    cr_expect(climb.figures.bytes <= target.bytes && climb.figures.cost <= target.cost);
    climb_clear(&climb);
    return runner->totals.calls;
}

Test(by_call, for_size_it_gives_up_the_coldest_copies_that_the_target_allows)
{
    /* The CGSCC inliner takes all four, and a call costs about 14 instructions. */
    const char *spec = "none:hot-count=2000,cold-count=0,gc-sections=0";
    cr_expect_eq(calls_after(spec, (struct delta){INFINITY, 0}), 0);
    cr_expect_eq(calls_after(spec, (struct delta){INFINITY, 200}), 4);
    cr_expect_eq(calls_after(spec, (struct delta){INFINITY, 2000}), 54);
}

Test(by_call, for_speed_it_forces_the_hottest_calls_that_fit)
{
    const char *spec = "none:hot-count=2000,cold-count=0,gc-sections=0,inline-threshold=0,hint-threshold=0";
    cr_expect_eq(calls_after(spec, (struct delta){0, INFINITY}), 1054);
    cr_expect_eq(calls_after(spec, (struct delta){600, INFINITY}), 54);
    cr_expect_eq(calls_after(spec, (struct delta){1100, INFINITY}), 4);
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
    climb_to(&climb, (struct delta){INFINITY, climb.first.cost}, 10);
    cr_assert(climb_restore(&climb));
    cr_expect_not(runner->pipeline->functions[1].linked);
    climb_clear(&climb);
}

enum { MAIN, HOT, WARM };
#define UNINLINED "none:cleanup=0,gc-sections=0,optimize-for=minsize"

Test(by_call, cut_offs_give_the_busiest_functions_the_highest_levels)
{
    /* For each byte, main has most at stake, as it makes all the calls. Then comes `hot`. */
    static const struct {
        struct level_shares shares;
        const char *levels;
    } cases[] = {{{0.01, 0.01}, "022"}, {{0, 0.01}, "122"}, {{0.01, 0.95}, "012"}, {{0.95, 1}, "001"}};
    g_autoptr(Testbed) testbed = testbed_of(profile, functions);
    g_autoptr(Runner) runner = runner_new(testbed);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        run_spec(runner, UNINLINED);
        g_autoptr(DirectiveArray) directives = array_new(DirectiveArray);
        levels_list(runner, COST_TIME, cases[i].shares, directives);
        struct setting setting = setting_of(UNINLINED);
        setting.values[P_OPTIMIZE_FOR] = levels_for_the_rest(cases[i].shares);
        setting.directives = directives;
        cr_assert(runner_run(runner, &setting, &(struct error){0}));
        for (uint32_t f = MAIN; f <= WARM; f++)
            cr_expect_eq((int)plan_level(runner->plan, f), cases[i].levels[f] - '0', "case %zu, function %u",
                         i, f);
    }
}

Test(by_call, the_function_that_paid_for_a_level_gets_the_penalty)
{
    g_autoptr(Testbed) testbed = testbed_of(profile, functions);
    g_autoptr(Runner) runner = runner_new(testbed);
    struct penalties penalties = {.scales = NULL};
    run_spec(runner, "none:cleanup=0,gc-sections=0");
    penalties_learn_default(&penalties, runner, (double[]){100, 800, 100});
    run_spec(runner, UNINLINED);
    /* `hot` runs a little more, as any function may. `warm` runs five times as much, and gets half of the
     * residual. */
    g_autofree struct fingerprint *fingerprint = fingerprint_of(runner);
    const double counts[] = {100, 880, 500};
    /* At first, another build with the same code speaks against that. */
    const struct residual residuals[] = {{fingerprint, 0.06}, {fingerprint, -0.01}};
    penalties_learn(&penalties, runner, counts, 1000, residuals, 2);
    cr_expect_eq(penalties_share(&penalties, fingerprint), 0);
    penalties_learn(&penalties, runner, counts, 1000, residuals, 1);
    cr_expect_float_eq(penalties_share(&penalties, fingerprint), 0.03, 1e-6);
    cr_expect(penalties.for_minsize[WARM] > 0 && penalties.for_minsize[HOT] == 0 &&
              penalties.for_size[WARM] == 0 && penalties.for_calls[WARM] == 0);

    /* So a higher level for `warm` is worth that much more, and no other move changes. */
    g_auto(Trees) trees = trees_of(runner);
    g_auto(Moves) plain = moves_list(&trees, COST_TIME, NULL, true),
                  taught = moves_list(&trees, COST_TIME, &penalties, true);
    unsigned mending = 0;
    for (guint i = 0; i < plain.all->len; i++) {
        const struct move *move = &taught.all->at[i];
        bool mends = move->kind == MOVE_LEVEL && move->function == WARM;
        cr_expect_float_eq(plain.all->at[i].change.cost - move->change.cost,
                           mends ? penalties_cost(&penalties, runner) : 0, 1e-3);
        mending += mends;
    }
    cr_expect(mending == 2 && penalties_cost(&penalties, runner) > 1);
    penalties_clear(&penalties);
}

Test(by_call, a_callee_that_paid_for_being_called_gets_the_penalty_on_its_calls)
{
    g_autoptr(Testbed) testbed = testbed_of(profile, functions);
    g_autoptr(Runner) runner = runner_new(testbed);
    struct penalties penalties = {.scales = NULL};
    run_spec(runner, "none:hot-count=2000,cold-count=0,gc-sections=0");
    penalties_learn_default(&penalties, runner, (double[]){1000, 0, 0});
    run_spec(runner, "none:cleanup=0,gc-sections=0");
    g_autofree struct fingerprint *fingerprint = fingerprint_of(runner);
    penalties_learn(&penalties, runner, (double[]){0, 0, 2000}, 1000, &(struct residual){fingerprint, 0.02},
                    1);
    cr_expect(penalty_of_call(&penalties, runner, WARM) > 0 && penalty_of_call(&penalties, runner, HOT) == 0);
    cr_expect_float_eq(penalties_cost(&penalties, runner) /
                           model_cost(&testbed->model, COST_INSTRUCTIONS, &testbed->usual),
                       0.01, 1e-6);
    penalties_clear(&penalties);
}

#define TUNE                                                                                                 \
    "inlinesim tune datasets/mawk/cs.afdo.gz --program datasets/mawk/O3-facts.json.gz --goal size "          \
    "--tolerance 2 --points 12 --policy llvm "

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
             " all(.shrank[]; .bytes_moved >= 0 and .bytes_moved <= -.bytes_change) and any(.shrank[]; "
             ".bytes_moved > 0) and"
             "(.calls[0] | .bytes_change < 0 and .copies_after < .copies_before and .line > 0 and (.file | "
             "endswith(\".c\")))' $T/calls/tune.json");
    cr_expect_eq(shell(TUNE "--by-call 40 --flags-only --out $T/calls").status, 2);
}
