/* The whole-program policies, on programs small enough to work out on paper. */
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static const char *chosen(const char *profile, const char *functions, const char *spec)
{
    g_autoptr(Testbed) testbed = testbed_of(profile, functions);
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, spec);
    return inlinings(runner);
}

/* With no `main`, no external body dies. The program has 100 instructions, so a percent is one. */
static const char three_calls[] = "[top]:1:1\n 1: 900 a:900\n 2: 500 b:500\n 3: 400 c:400\n"
                                  "[top:1 @ a]:900:900\n 1: 900\n[top:2 @ b]:500:500\n 1: 500\n"
                                  "[top:3 @ c]:400:400\n 1: 400\n";
static const char three_callees[] =
    "{'name': 'top', 'size': 34, 'calls': [{'callee': 'a', 'offset': 1, 'growth': 40, 'cost': 50},"
    " {'callee': 'b', 'offset': 2, 'growth': 10, 'cost': 200}, {'callee': 'c', 'offset': 3, 'growth': 16,"
    " 'cost': 100}]}, {'name': 'a', 'size': 40}, {'name': 'b', 'size': 10}, {'name': 'c', 'size': 16}";

static const char *of_three(const char *spec)
{
    return chosen(three_calls, three_callees, spec);
}

Test(policies, knapsack_goes_by_ratio_and_drops_what_does_not_fit)
{
    /* The ratios are 22.5, 50 and 25. */
    cr_expect_str_eq(of_three("knapsack:max-bloat=66"), "top:2 @ b; top:3 @ c; top:1 @ a");
    cr_expect_str_eq(of_three("knapsack:max-bloat=65"), "top:2 @ b; top:3 @ c");
    cr_expect_str_eq(of_three("knapsack"), "top:2 @ b");
}

Test(policies, module_has_three_directives_and_llvms_thresholds)
{
    cr_expect_str_eq(of_three("module"), "top:2 @ b; top:3 @ c; top:1 @ a");
    cr_expect_str_eq(of_three("module:priority=cost"), "top:1 @ a; top:3 @ c; top:2 @ b");
    /* A callee without branches gets half as much again. */
    cr_expect_str_eq(of_three("module:hot-callsite-threshold=100"), "top:3 @ c; top:1 @ a");
    cr_expect_str_eq(of_three("module:hot-count=901,cold-count=400,inline-threshold=60"), "top:1 @ a");
    /* Savings are 30 for each call. Sizes are 1, 100 and 1: b has 150 for each, and 150 * 2 is under 400. */
    cr_expect_str_eq(of_three("module:priority=cost-benefit,hot-count=400"),
                     "top:1 @ a; top:3 @ c; top:2 @ b");
    cr_expect_str_eq(of_three("module:priority=cost-benefit,hot-count=400,savings-multiplier=2"),
                     "top:1 @ a; top:3 @ c");
}

Test(policies, gcc_has_a_limit_for_the_call_the_function_and_the_unit)
{
    /* All three are known to be hot, which doubles the limit of 15. */
    cr_expect_str_eq(of_three("gcc:hot-count=400"), "top:2 @ b; top:3 @ c");
    cr_expect_str_eq(of_three("gcc:hot-count=401"), "top:2 @ b");
    cr_expect_str_eq(of_three("gcc:hot-count=400,inline-heuristics-hint-percent=100"), "top:2 @ b");
    cr_expect_str_eq(of_three("gcc:hot-count=400,max-inline-insns-auto=30"),
                     "top:2 @ b; top:3 @ c; top:1 @ a");
    cr_expect_str_eq(of_three("gcc:hot-count=400,large-function-insns=59,large-function-growth=0"),
                     "top:2 @ b");
    cr_expect_str_eq(of_three("gcc:hot-count=400,large-unit-insns=0,inline-unit-growth=25"), "top:2 @ b");
}

Test(policies, go_takes_a_prefix_of_the_calls_as_hot)
{
    /* a has exactly half of the 1800 calls, and the prefix must pass the share. */
    cr_expect_str_eq(of_three("go:budget=0,cdf-threshold=49"), "top:1 @ a");
    cr_expect_str_eq(of_three("go:budget=0,cdf-threshold=50"), "top:1 @ a; top:2 @ b");
    cr_expect_str_eq(of_three("go:budget=16,hot-budget=39"), "top:2 @ b; top:3 @ c");
}

/* A lukewarm call to a, which leads to a hot one to b, beside a middling call to c. */
static const char hidden[] = "[top]:1:1\n 1: 10 a:10\n 2: 40 c:40\n[top:1 @ a]:10:10\n 1: 90 b:90\n"
                             "[top:1 @ a:1 @ b]:90:90\n 1: 90\n[top:2 @ c]:40:40\n 1: 40\n";

static const char *hidden_functions(const char *of_a)
{
    return keep(g_strdup_printf(
        "{'name': 'top', 'size': 64, 'calls': [{'callee': 'a', 'offset': 1, 'growth': 10}, {'callee': 'c',"
        " 'offset': 2, 'growth': 10}]}, {'name': 'a', 'size': 12, %s 'calls': [{'callee': 'b', 'offset': 1,"
        " 'growth': 10}]}, {'name': 'b', 'size': 12}, {'name': 'c', 'size': 12}",
        of_a));
}

Test(policies, go_counts_a_call_as_57_or_as_its_callee)
{
    const char *functions = hidden_functions("");
    expect_contains(chosen(hidden, functions, "go:hot-budget=0,budget=24"), "top:1 @ a:1 @ b");
    cr_expect_str_eq(chosen(hidden, functions, "go:hot-budget=0,budget=23"), "top:2 @ c; a:1 @ b");
}

Test(policies, cluster_finds_the_rich_call_behind_a_poor_one)
{
    /* The loader may not change a, so b can be reached only through top. */
    const char *functions = hidden_functions("'attributes': ['no-profile'],");
    cr_expect_str_eq(chosen(hidden, functions, "cluster:max-bloat=20"), "top:1 @ a; top:1 @ a:1 @ b");
    cr_expect_str_eq(chosen(hidden, functions, "knapsack:max-bloat=20"), "top:2 @ c; top:1 @ a");
    cr_expect_str_eq(chosen(hidden, functions, "cluster:max-bloat=19"), "top:2 @ c");
}

static const char two_callers[] = "[top]:1:1\n 1: 100 a:100\n 2: 1 a:1\n[top:1 @ a]:100:100\n 1: 100\n"
                                  "[top:2 @ a]:1:1\n 1: 1\n";
static const char one_callee[] =
    "{'name': 'top', 'size': 60, 'calls': [{'callee': 'a', 'offset': 1, 'growth': 38, 'cost': 190},"
    " {'callee': 'a', 'offset': 2, 'growth': 2}]}, {'name': 'a', 'size': 40, 'linkage': 'local'}";

Test(policies, cluster_counts_a_body_that_dies)
{
    cr_expect_str_eq(chosen(two_callers, one_callee, "cluster:max-bloat=0"), "top:1 @ a; top:2 @ a");
    cr_expect_str_eq(chosen(two_callers, one_callee, "knapsack:max-bloat=0"), "");
}

Test(policies, cluster_discounts_what_the_cgscc_would_inline)
{
    /* The price is 8 * 400 / 100 = 32 calls. a gives 22.5 for each instruction, b 50 and c 25. */
    cr_expect_str_eq(of_three("cluster:hot-count=400,min-gain=8,anticipate=0"), "top:2 @ b");
    cr_expect_str_eq(of_three("cluster:hot-count=400,min-gain=8,cleanup=0"), "top:2 @ b");
    cr_expect_str_eq(of_three("cluster:hot-count=400,min-gain=8"), "top:2 @ b; top:3 @ c; top:1 @ a");
}

Test(policies, cluster_strands_no_calls_in_a_dead_body)
{
    /* The profile does not show who calls a. Inlining it would save two instructions, and lose its counts. */
    const char *profile = "top:5:1\n 0: 5\na:2000:1\n 0: 1\n 1: b:1000\n  0: 1000\n";
    const char *functions =
        "{'name': 'top', 'size': 10, 'calls': [{'callee': 'a', 'offset': 1, 'growth': 10}]},"
        "{'name': 'a', 'size': 12, 'linkage': 'local', 'calls': [{'callee': 'b', 'offset': 1,"
        " 'growth': 10}]}, {'name': 'b', 'size': 12}";
    cr_expect_str_eq(chosen(profile, functions, "cluster:max-bloat=100"), "a:1 @ b");
}

Test(policies, cluster_leaves_a_folded_recursion_with_its_own_body)
{
    /* The second context has 900 entries, and 800 of them come from itself, at any depth. */
    static const char format[] = "[top]:1:1\n 1: 50 walk:50\n"
                                 "[top:1 @ walk]:100:50\n 1: 100 walk:100\n"
                                 "[top:1 @ walk:1 @ walk]:900:%d\n 1: %d walk:%d\n";
    const char *functions =
        "{'name': 'top', 'size': 50, 'calls': [{'callee': 'walk', 'offset': 1, 'growth': 10}]},"
        "{'name': 'walk', 'size': 12, 'calls': [{'callee': 'walk', 'offset': 1, 'growth': 10}]}";
    const char *spec = "cluster:max-bloat=40,cold-count=1";
    cr_expect_str_eq(chosen(keep(g_strdup_printf(format, 900, 800, 800)), functions, spec), "top:1 @ walk");
    cr_expect_str_eq(chosen(keep(g_strdup_printf(format, 101, 1, 1)), functions, spec),
                     "top:1 @ walk; top:1 @ walk:1 @ walk");
}

Test(policies, hottest_keeps_its_gains)
{
    /* top has room for a, but not for b as well, and b is inlined in a. */
    const char *functions = hidden_functions("");
    const char *spec = "hottest:hot-count=5,growth-limit=1,limit-min=84";
    cr_expect_str_eq(chosen(hidden, functions, keep(g_strconcat(spec, ",max-depth=1,keep-gains=0", NULL))),
                     "a:1 @ b; top:2 @ c; top:1 @ a");
    cr_expect_str_eq(chosen(hidden, functions, keep(g_strconcat(spec, ",max-depth=1", NULL))),
                     "a:1 @ b; top:2 @ c");
}

Test(policies, features_has_a_row_for_each_candidate)
{
    cr_expect_str_eq(
        shell_ok("inlinesim features " TINY " --policy hottest:hot-count=100,max-depth=1 | tr -d '\\r' | "
                 "cut -d, -f4-9,18,25-27"),
        "context,call_count,cost,growth,depth,caller_size,is_hot,inlined,reason,cleanup_inlined\n"
        "main:1 @ wrapper,1,60,10,1,10,0,0,cold,0\n"
        "main:2 @ log,10,20,6,1,10,0,0,cold,1\n"
        "wrapper:1 @ loop,1,110,20,1,12,0,0,cold,0\n"
        "loop:3 @ leaf,1000,75,18,1,22,1,1,hot,0\n");
}
