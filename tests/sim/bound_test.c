/* The bound, the exact optimum, and that policies stay under both. */
#include "sim/bound/optimum.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static void expect_bounds(const char *profile, const char *functions, const double (*rows)[3], size_t count)
{
    g_autoptr(Testbed) testbed = testbed_of(profile, functions);
    g_autoptr(Runner) runner = runner_new(testbed);
    struct error err;
    run_spec(runner, "none");
    g_autoptr(BoundPointArray) curve = bound_curve(runner->plan);
    g_autoptr(BoundPointArray) frontier = optimum_frontier(runner, 8, &err);
    for (size_t i = 0; i < count; i++) {
        cr_expect_eq(bound_at(curve, rows[i][0]), rows[i][1], "at %g: %g", rows[i][0],
                     bound_at(curve, rows[i][0]));
        cr_expect_eq(optimum_at(frontier, rows[i][0]), rows[i][2], "at %g", rows[i][0]);
    }
}

Test(bound, one_inlining_in_a_body_serves_all_its_callers)
{
    /* In one tree from top, the 90 calls to b would cost two copies of a and two of b. */
    const double rows[][3] = {{0, 0, 0},     {0.05, 45, 0},  {0.1, 90, 90},
                              {0.2, 93, 90}, {0.5, 100, 96}, {0.7, 100, 100}};
    expect_bounds(
        "[top]:1:1\n 1: 6 a:6\n 2: 4 a:4\n[top:1 @ a]:6:6\n 1: 50 b:50\n[top:2 @ a]:4:4\n 1: 40 b:40\n"
        "[top:1 @ a:1 @ b]:50:50\n 1: 50\n[top:2 @ a:1 @ b]:40:40\n 1: 40\n",
        "{'name': 'top', 'size': 66, 'calls': [{'callee': 'a', 'offset': 1, 'growth': 20},"
        " {'callee': 'a', 'offset': 2, 'growth': 20}]}, {'name': 'a', 'size': 22, 'calls':"
        " [{'callee': 'b', 'offset': 1, 'growth': 10}]}, {'name': 'b', 'size': 12}",
        rows, G_N_ELEMENTS(rows));
}

Test(bound, a_dead_body_gives_its_size_back)
{
    /* Both calls together cost 30 + 30 - 40. */
    const double rows[][3] = {{0, 0, 0}, {0.1, 50, 0}, {0.2, 100, 100}};
    expect_bounds(
        "[top]:1:1\n 1: 100 a:100\n[top:1 @ a]:100:100\n 1: 100\n",
        "{'name': 'top', 'size': 60, 'calls': [{'callee': 'a', 'offset': 1, 'growth': 30},"
        " {'callee': 'a', 'offset': 2, 'growth': 30}]}, {'name': 'a', 'size': 40, 'linkage': 'local'}",
        rows, G_N_ELEMENTS(rows));
}

static void expect_policies_under(struct runner *runner, const BoundPointArray *curve,
                                  const BoundPointArray *frontier, uint32_t depth, unsigned seed)
{
    static const double budgets[] = {0, 15, 60, 1000};
    for (size_t p = 0; policies[p]; p++) {
        for (size_t b = 0; b < G_N_ELEMENTS(budgets); b++) {
            g_autofree char *spec = g_strdup_printf("%s:max-bloat=%g", policies[p]->name, budgets[b]);
            run_spec(runner, spec);
            const struct totals *totals = &runner->totals;
            cr_assert_leq(totals->ir_growth * 100, budgets[b] + 1e-9, "seed %u, %s", seed, spec);
            cr_assert_leq(totals->calls_removed, bound_at(curve, totals->ir_growth), "seed %u, %s", seed,
                          spec);
            bool covered = frontier != NULL;
            for (uint32_t i = 0; i < runner->plan->instance_count; i++)
                covered &= runner->plan->instances[i].depth <= depth && !runner->plan->instances[i].copied;
            if (covered)
                cr_assert_leq(totals->calls_removed, optimum_at(frontier, totals->ir_growth), "seed %u, %s",
                              seed, spec);
        }
    }
}

static void check_random_program(unsigned seed, unsigned size, uint32_t depth)
{
    struct random_program program = random_program(seed, size, seed % 2);
    g_autoptr(Testbed) testbed = testbed_of(program.profile, program.functions);
    g_autoptr(Runner) runner = runner_new(testbed);
    struct error err;
    run_spec(runner, "none");
    g_autoptr(BoundPointArray) curve = bound_curve(runner->plan);
    g_autoptr(BoundPointArray) frontier = depth ? optimum_frontier(runner, depth, &err) : NULL;
    cr_assert(frontier || !depth, "seed %u: %s", seed, err.message);
    for (guint i = 0; frontier && i < frontier->len; i++) {
        struct bound_point best = frontier->at[i];
        cr_assert_leq(best.calls, bound_at(curve, best.ir_growth), "seed %u", seed);
        cr_assert_geq(best.ir_growth + 1e-9, curve->at->ir_growth, "seed %u", seed);
    }
    expect_policies_under(runner, curve, frontier, depth, seed);
}

Test(bound, is_never_under_the_optimum_nor_that_under_a_policy)
{
    for (unsigned seed = 0; seed < 200; seed++)
        check_random_program(seed, 3 + (seed % 3 == 0), 2);
}

Test(bound, no_policy_beats_it_on_larger_programs)
{
    for (unsigned seed = 0; seed < 100; seed++)
        check_random_program(seed, 12, 0);
}

Test(bound, no_policy_beats_it_on_a_real_program)
{
    g_autoptr(Testbed) testbed = testbed_of_dataset("toml");
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "none");
    g_autoptr(BoundPointArray) curve =
        bound_curve(prepared_graph_blank(runner->prepared, runner->prepared->scope));
    for (const struct policy *const *policy = policies; *policy; policy++) {
        run_spec(runner, keep(g_strdup_printf("%s:max-bloat=20", (*policy)->name)));
        cr_expect_leq(runner->totals.calls_removed, ceil(bound_at(curve, runner->totals.ir_growth)), "%s",
                      (*policy)->name);
    }
}

Test(bound, the_commands_show_it)
{
    /* Every callee of tiny has one caller, and dies: all 1012 calls go for less than nothing. */
    cr_expect_str_eq(
        shell_ok("inlinesim bound " TINY " --exact --at=-20,0 --format json | jq -c '[.points[][]]'"),
        "[-0.2,null,null,null,0,1012,1,1012]\n");
    cr_expect_str_eq(shell_ok("inlinesim compare " TINY " --policy none --policy cluster --format json | "
                              "jq -c '[.results[] | .bound, .bound_share]'"),
                     "[1012,0,1012,1]\n");
    struct output large = shell("inlinesim bound " DATASET("stb") " --exact");
    cr_expect_eq(large.status, 1);
    expect_contains(large.err, "too many for the exact optimum");
}
