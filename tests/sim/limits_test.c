/* A limit that binds nothing changes nothing, in a run or in its export. */
#include "sim/analysis/stack_use.h"
#include "sim/export/export.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

/* All of a run that a user sees or builds with. */
static const char *outcome(struct runner *runner, const char *spec)
{
    run_spec(runner, spec);
    GString *text = g_string_new(NULL);
    for (const struct figure *figure = figures; figure->key; figure++)
        g_string_append_printf(text, "%s=%.17g\n", figure->key, figure_value(figure, &runner->totals));
    g_autoptr(Export) export = export_new(runner, false);
    for (enum lto_step step = AT_COMPILE; step <= AT_LINK; step++)
        g_string_append(text, keep(export_flags(export, export->profile ? "plan" : "input", ".", step)));
    g_string_append(text, export->calls ? export->calls : "");
    return keep(g_string_free(text, FALSE));
}

static double largest_frame(const struct runner *runner)
{
    g_autoptr(StackPartArray) frames = stack_largest_frames(runner);
    return frames->len ? frames->at[0].bytes : 0;
}

/* Each limit is tried alone, and then all together. Where it can be, it is as tight as the run allows. */
static void expect_no_change(struct runner *runner, const struct policy *policy, const char *lto)
{
    const char *spec = keep(g_strdup_printf("%s:lto=%s", policy->name, lto)),
               *expected = outcome(runner, spec);
    /* The others are stopped by any size that they pass through. */
    bool by_result = policy->is_loader || policy == &policy_cluster;
    /* The limit of knapsack is 10 unless it is given another. */
    double bloat = policy == &policy_knapsack ? 10
                   : by_result                ? (runner->totals.ir_growth * 100) + 0.01
                                              : 1e9;
    const char *limits[] = {keep(g_strdup_printf("max-frame=%.0f", largest_frame(runner))),
                            keep(g_strdup_printf("max-bloat=%f", bloat)), "max-context-depth=200", NULL};
    for (const char **limit = limits; limit < limits + G_N_ELEMENTS(limits); limit++) {
        const char *limited =
            keep(g_strconcat(spec, ",", *limit ? *limit : keep(g_strjoinv(",", (char **)limits)), NULL));
        cr_assert_str_eq(outcome(runner, limited), expected, "%s", limited);
    }
}

Test(limits, those_that_a_random_program_keeps_to_change_nothing)
{
    static const char *const kinds[] = {"none", "thin", "full"};
    for (unsigned seed = 0; seed < 12; seed++) {
        struct random_program program = random_program(seed, 12, seed % 2);
        g_autoptr(Testbed) testbed = testbed_of(program.profile, program.functions);
        g_autoptr(Runner) runner = runner_new(testbed);
        runner->detail = seed % 4 < 2 ? DETAIL_TOTALS : DETAIL_LOADER;
        for (const struct policy *const *policy = policies; *policy; policy++)
            if (*policy != &policy_listed)
                expect_no_change(runner, *policy, kinds[seed % 3]);
    }
}

Test(limits, nor_do_those_of_a_real_program_of_many_modules)
{
    g_autoptr(Testbed) testbed = testbed_of_dataset("mawk");
    g_autoptr(Runner) runner = runner_new(testbed);
    expect_no_change(runner, &policy_llvm, "thin");
    expect_no_change(runner, &policy_cluster, "thin");
    expect_no_change(runner, &policy_llvm, "full");
}

Test(limits, nor_does_raising_one_that_is_out_of_reach)
{
    static const char *const limits[] = {
        "llvm:limit-min",     "llvm:limit-max",         "llvm:growth-limit",         "llvm:icp-max",
        "llvm:import-limit",  "hottest:max-depth",      "preinliner:max-bytes",      "cluster:max-depth",
        "knapsack:max-bloat", "gcc:inline-unit-growth", "gcc:large-function-growth", "go:budget"};
    for (unsigned seed = 0; seed < 4; seed++) {
        struct random_program program = random_program(seed, 8, seed % 2);
        g_autoptr(Testbed) testbed = testbed_of(program.profile, program.functions);
        g_autoptr(Runner) runner = runner_new(testbed);
        for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
            struct error err;
            struct setting setting = setting_default(spec_policy(limits[i], &err));
            uint32_t index = setting_find(&setting, strchr(limits[i], ':') + 1, &err);
            cr_assert_neq(index, NONE, "%s", err.message);
            double most = setting_param(&setting, index)->max;
            run_spec(runner, keep(g_strdup_printf("%s=%.0f,lto=thin", limits[i], most)));
            const char *expected = inlinings(runner);
            run_spec(runner, keep(g_strdup_printf("%s=%.0f,lto=thin", limits[i], most / 2)));
            cr_expect_str_eq(inlinings(runner), expected, "%s, seed %u", limits[i], seed);
        }
    }
}

Test(limits, one_that_binds_is_kept_and_exported_as_a_plan)
{
    g_autoptr(Testbed) testbed = testbed_of_dataset("mawk");
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "llvm:lto=thin");
    double limit = runner->totals.ir_growth / 2;
    cr_assert_gt(limit, 0);
    expect_contains(outcome(runner, keep(g_strdup_printf("llvm:lto=thin,max-bloat=%f", limit * 100))),
                    "use=plan");
    cr_expect_leq(runner->totals.ir_growth, limit);
    expect_contains(outcome(runner, "llvm:lto=thin,max-frame=128"), "-inline-max-stacksize=32");
}
