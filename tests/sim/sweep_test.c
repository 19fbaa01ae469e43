/* The points of a sweep, and what it finds. */
#include "sim/batch.h"
#include "sim/sweep/sweep.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define GRID "inlinesim sweep " TINY " --vary hot-count=1..2000:x3 --vary cold-threshold=0,45,80 "

static struct sweep *sweep_of(size_t samples, const char *first, const char *second)
{
    struct setting base = setting_default(&policy_hottest);
    struct error err;
    struct sweep *sweep = sweep_new(&base, 1, (const char *[]){first, second, NULL}, samples, &err);
    cr_assert(sweep, "%s", err.message);
    return sweep;
}

static const char *values_of(const char *varied)
{
    g_autoptr(Sweep) sweep = sweep_of(0, varied, NULL);
    GString *text = g_string_new(NULL);
    for (size_t point = 0; point < sweep->count; point++)
        g_string_append_printf(text, "%s%s", point ? " " : "",
                               keep(param_format(sweep_axis(sweep, 0)->param, sweep_value(sweep, point, 0))));
    return keep(g_string_free(text, FALSE));
}

Test(sweep, lists_and_ranges_give_their_values)
{
    cr_expect_str_eq(values_of("growth-limit=2..5"), "2 3 4 5");
    cr_expect_str_eq(values_of(" Growth_Limit = 1, 10 .. 21 : 5 "), "1 10 15 20");
    cr_expect_str_eq(values_of("depth-weight=0.1..0.3:0.1"), "0.1 0.2 0.3");
    cr_expect_str_eq(values_of("hot-count=auto,1..1000:x10"), "auto 1 10 100 1000");
    cr_expect_str_eq(values_of("hot-count=3..24:log"), "3 6 12 24");
    cr_expect_str_eq(values_of("hot-count=1..3:x1.2"), "1 2 3");
    cr_expect_str_eq(values_of("cold-threshold=-10..10:10"), "-10 0 10");
    cr_expect_str_eq(values_of("summary=stored,recompute"), "stored recompute");
}

static const char *run_order(const struct policy *policy, const char *const *varied)
{
    const struct setting base = setting_default(policy);
    struct error err;
    g_autoptr(Sweep) sweep = sweep_new(&base, 1, varied, 0, &err);
    cr_assert(sweep, "%s", err.message);
    g_autoptr(SizeArray) points = sweep_pending(sweep, &(struct sweep_options){0});
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < points->len; i++)
        g_string_append_printf(text, "%s%zu", i ? " " : "", points->at[i]);
    return keep(g_string_free(text, FALSE));
}

Test(sweep, a_grid_changes_its_cheapest_parameter_most_often)
{
    /* The three axes add 4, 2 and 1 to a point's number. */
    const char *varied[] = {"inline-threshold=1,2", "max-bloat=1,2", "hot-count=1,2", NULL};
    cr_expect_str_eq(run_order(&policy_hottest, varied), "0 4 2 6 1 5 3 7");
    /* This policy reads the CGSCC inliner's thresholds. */
    cr_expect_str_eq(run_order(&policy_cluster, varied), "0 2 1 3 4 6 5 7");
    cr_expect_str_eq(
        run_order(&policy_llvm, (const char *[]){"hot-count=1,2,3", "max-context-depth=1,2", NULL}),
        "0 2 4 1 3 5");
}

Test(sweep, bad_axes_are_usage_errors_that_name_the_cause)
{
    static const char *const cases[][2] = {
        {"--vary growth-limt=1", "the nearest is \"growth-limit\""},
        {"--vary growth-limit", "expected KEY=A,B,C"},
        {"--vary growth-limit=", "has no values"},
        {"--vary growth-limit=5..1", "up to a larger one"},
        {"--vary growth-limit=1..5:0", "a step is a number above 0"},
        {"--vary growth-limit=1..5:0.5", "whole numbers"},
        {"--vary hot-count=0..5:log", "must start above 0"},
        {"--vary hot-count=0..1e15", "the limit"},
        {"--vary hot-count=1..2000 --vary limit-min=1..2000", "4000000 points"},
        {"--vary hot-count=1 --vary hot-count=2", "varied twice"},
        {"--vary hot-count=1 --shard 0/2", "from 1 to 2"},
        {"", "at least one --vary"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct output output = shell("inlinesim sweep " TINY " %s", cases[i][0]);
        cr_expect_eq(output.status, 2, "%s", cases[i][0]);
        expect_contains(output.err, cases[i][1]);
    }
}

Test(sweep, a_sample_fills_a_logarithmic_range_evenly)
{
    g_autoptr(Sweep) sweep = sweep_of(255, "hot-count=1..9999:log", "climb=0,1");
    int cells[4][2] = {{0}};
    for (size_t point = 0; point < sweep->count; point++)
        cells[(int)log10(sweep_value(sweep, point, 0))][(int)sweep_value(sweep, point, 1)]++;
    for (int i = 0; i < 8; i++)
        cr_expect_leq(abs(cells[i / 2][i % 2] - 32), 1);
}

Test(sweep, the_frontier_keeps_what_nothing_beats)
{
    const struct totals totals[] = {{.text_bytes = 30, .speedup = 1.2}, {.text_bytes = 10, .speedup = 0.9},
                                    {.text_bytes = 20, .speedup = 1.0}, {.text_bytes = 10, .speedup = 1.0},
                                    {.text_bytes = 30, .speedup = 1.2}, {.text_bytes = 40, .speedup = 1.1}};
    g_autoptr(SizeArray) frontier = frontier_of(totals, NULL, G_N_ELEMENTS(totals));
    cr_assert_eq(frontier->len, 2);
    cr_expect_eq(frontier->at[0], 3);
    cr_expect_eq(frontier->at[1], 0);
}

Test(sweep, influence_is_the_share_of_the_variance)
{
    /* The first axis adds 10 bytes and the second 30, so they explain 1 and 9 parts in 10. */
    g_autoptr(Sweep) sweep = sweep_of(0, "climb=0,1", "max-depth=1,2");
    for (size_t point = 0; point < 4; point++) {
        sweep->totals[point] =
            (struct totals){.text_bytes = (double[]){80, 110, 90, 120}[point], .speedup = 1};
        sweep->done[point] = true;
    }
    g_autoptr(InfluenceArray) list = sweep_influences(sweep);
    const struct influence *ranked = list->at;
    cr_expect_str_eq(ranked[0].key, "max-depth");
    cr_expect_float_eq(ranked[0].size_share, 0.9, 1e-9);
    cr_expect_float_eq(ranked[0].size_spread, 0.3, 1e-9);
    cr_expect_float_eq(ranked[1].size_share, 0.1, 1e-9);
    cr_expect_eq(ranked[1].speed_share, 0);
}

Test(sweep, each_point_equals_a_run_of_its_setting)
{
    shell_ok(
        GRID
        "--policy priority --policy hottest --format json >$T/all.json;"
        "for i in 0 10 20 21 41; do"
        "  inlinesim run " TINY " --policy $(jq -r .points[$i].policy $T/all.json) --format json |"
        "  jq -e --slurpfile all $T/all.json \".summary == \\$all[0].points[$i].summary\" || exit; done");
}

Test(sweep, a_plan_that_is_kept_for_other_clean_ups_gives_what_a_new_one_would)
{
    static const char *const changes[] = {"hot-count=40",
                                          "inline-threshold=30",
                                          "hint-threshold=10",
                                          "hot-callsite-threshold=20",
                                          "cold-callsite-threshold=500",
                                          "cold-callee-threshold=0",
                                          "pgso=0",
                                          "optimize-for=size",
                                          "cleanup=0",
                                          "hot-count=900",
                                          "cleanup=1",
                                          "gc-sections=0"};
    g_autoptr(Testbed) testbed = testbed_of_dataset("stb");
    g_autoptr(SettingArray) settings = array_new(SettingArray);
    struct error err;
    for (const struct policy *const *policy = policies; *policy; policy++) {
        struct setting setting = setting_default(*policy);
        for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
            cr_assert(setting_assign(&setting, changes[i], &err), "%s", err.message);
            array_push(settings, setting);
        }
    }
    const struct setting *all = settings->at;
    cr_expect(setting_same_plan(&all[0], &all[8]) && !setting_same_plan(&all[8], &all[9]));
    g_autofree struct totals *totals = g_new(struct totals, settings->len);
    cr_assert(batch_run(testbed, all, totals, settings->len, 1, &err));
    g_autoptr(Runner) runner = runner_new(testbed);
    for (guint i = 0; i < settings->len; i++) {
        cr_assert(runner_run(runner, &all[i], &err));
        for (const struct figure *figure = figures; figure->key; figure++)
            cr_expect(figure_value(figure, &totals[i]) == figure_value(figure, &runner->totals), "%s: %s",
                      keep(setting_spec(&all[i])), figure->key);
    }
}

Test(sweep, threads_change_nothing)
{
    const char *command =
        "inlinesim sweep " DATASET("stb") " --samples 40 --vary hot-count=10..9999:log --format csv";
    cr_expect_str_eq(shell_ok("%s --jobs 1", command), shell_ok("%s --jobs 5", command));
}

Test(sweep, text_marks_the_frontier_and_the_default_and_warns_of_rounding)
{
    struct output output = shell("inlinesim sweep " TINY " --vary hot-percentile=85,99");
    expect_contains(output.out, "frontier");
    expect_contains(output.out, "LLVM's default\n");
    expect_contains(output.err, "hot-percentile=85 acts as 90");
    cr_expect_str_empty(shell("inlinesim sweep " TINY " --vary hot-percentile=90,99.9").err);
}
