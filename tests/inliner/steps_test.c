/* Files and links that have levels and options of their own. */
#include "inliner/step_options.h"
#include "sim/export/flags.h"
#include "sim/tune/tune.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>
#include <inttypes.h>

#define PROFILE "other:9:1\n 1: 9\n"
#define LEAF(name) "{'name': '" name "', 'size': 50, 'variants': [{'cost': 240, 'straight': false}]}"
#define CALLER(name, callee)                                                                                 \
    "{'name': '" name "', 'size': 9, 'calls': [{'callee': '" callee "', 'offset': 1}]}"

/* Two modules, each with a call of its own. */
static struct testbed *two_files(const char *first, const char *second)
{
    return testbed_of_modules(
        PROFILE, keep(g_strdup_printf(
                     "{'name': 'a.c', %s, 'functions': [" CALLER("a", "f") "," LEAF(
                         "f") "]},"
                              "{'name': 'b.c', %s, 'functions': [" CALLER("b", "g") "," LEAF("g") "]}",
                     first, second)));
}

/* Two modules, and one call from the first into the second. */
static struct testbed *linked(const char *stage, const char *fields)
{
    return testbed_of_modules(
        PROFILE, keep(g_strdup_printf(
                     "{'name': 'a.c', 'stage': '%s', %s, 'functions': [" CALLER(
                         "main", "f") "]},"
                                      "{'name': 'b.c', 'stage': '%s', %s, 'functions': [" LEAF("f") "]}",
                     stage, fields, stage, fields)));
}

/* "callee threshold" for each call that the CGSCC inliner priced. */
static const char *thresholds_of(const struct runner *runner)
{
    const DecisionArray *decisions = expanded_plan(runner->pipeline)->decisions;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < decisions->len; i++) {
        const struct decision *decision = &decisions->at[i];
        if (decision->inliner == BY_CGSCC && decision->cost != NO_FIGURE)
            g_string_append_printf(text, "%s%s %" PRId64, text->len ? ", " : "",
                                   plan_facts(runner->plan, decision->callee)->name, decision->threshold);
    }
    return keep(g_string_free(text, FALSE));
}

/* Frees the testbed. */
static const char *thresholds(struct testbed *given, const char *spec)
{
    g_autoptr(Testbed) testbed = given;
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->detail = DETAIL_ALL;
    run_spec(runner, spec);
    return thresholds_of(runner);
}

Test(steps, each_file_has_its_own_level_and_options)
{
    static const char *const cases[][4] = {
        {"'opt_level': 'O3'", "'opt_level': 'O2'", "llvm", "f 250, g 225"},
        {"'opt_level': 'Os'", "'opt_level': 'O3'", "llvm", "f 50, g 250"},
        {"'opt_level': 'Os'", "'opt_level': 'O3'", "llvm:opt-level=O2", "f 225, g 225"},
        {"'options': '-inline-threshold=7'", "'opt_level': 'O2'", "llvm", "f 7, g 225"},
        {"'options': '-inline-threshold=7 -inline-threshold=8'", "'opt_level': 'O2'", "hottest",
         "f 8, g 225"},
        {"'options': '-inline-threshold=7'", "'opt_level': 'O2'", "llvm:inline-threshold=9", "f 9, g 9"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_str_eq(thresholds(two_files(cases[i][0], cases[i][1]), cases[i][2]), cases[i][3],
                         "case %zu", i);
}

Test(steps, a_link_has_its_own_level_and_options)
{
    static const char *const stages[] = {"thin-prelink", "full-prelink"};
    static const char *const cases[][3] = {
        {"'opt_level': 'O3'", "llvm", "f 250"},
        {"'opt_level': 'O3', 'link_level': 'O2'", "llvm", "f 225"},
        {"'opt_level': 'O3'", "llvm:link-opt-level=O2", "f 225"},
        {"'opt_level': 'O2', 'link_level': 'O3'", "llvm", "f 250"},
        {"'opt_level': 'Os', 'link_level': 'O3'", "llvm", "f 50"},
        {"'options': '-inline-threshold=7'", "llvm", "f 225"},
        {"'link_options': '-inline-threshold=7'", "llvm", "f 7"},
    };
    for (size_t s = 0; s < G_N_ELEMENTS(stages); s++)
        for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
            cr_expect_str_eq(thresholds(linked(stages[s], cases[i][0]), cases[i][1]), cases[i][2],
                             "%s, case %zu", stages[s], i);
    static const char limited[] = "'link_options': '-import-instr-limit=5'";
    cr_expect_str_eq(thresholds(linked("thin-prelink", limited), "llvm"), "");
    cr_expect_str_eq(thresholds(linked("thin-prelink", limited), "llvm:import-limit=100"), "f 225");
}

Test(steps, the_baseline_and_the_default_have_them_and_the_flags_do_not)
{
    g_autoptr(Testbed) testbed = two_files("'options': '-inline-threshold=7'", "'opt_level': 'O3'");
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->detail = DETAIL_ALL;
    struct error err;
    cr_assert(runner_run_baseline(runner, &testbed->usual_setting, &err));
    cr_expect_str_eq(thresholds_of(runner), "f 7, g 250");
    run_spec(runner, "llvm");
    cr_expect_arr_eq(&runner->terms, &testbed->usual, sizeof runner->terms);
    const struct setting for_clang = setting_for_clang(&runner->setting, &runner->totals, false);
    g_autoptr(GPtrArray) flags = flags_for_llvm(&for_clang);
    cr_expect_eq(flags->len, 0);
}

Test(steps, only_a_file_with_sections_loses_its_unused_functions)
{
    g_autoptr(Testbed) testbed = testbed_of_modules(
        PROFILE, "{'name': 'a.c', 'function_sections': true, 'functions': [{'name': 'main', 'size': 9}," LEAF(
                     "f") "]},"
                          "{'name': 'b.c', 'function_sections': false, 'functions': [" LEAF("g") "]}");
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "llvm");
    cr_expect_eq(runner_function_bytes(runner, 1), 0);
    cr_expect_gt(runner_function_bytes(runner, 2), 0);
    run_spec(runner, "llvm:gc-sections=1");
    cr_expect_eq(runner_function_bytes(runner, 2), 0);
}

Test(steps, a_setting_that_the_build_would_override_is_not_handed_back)
{
    g_autoptr(Testbed) testbed =
        two_files("'opt_level': 'O2'", "'options': '-inlinehint-threshold=1 -inlinehint-threshold=200'");
    static const struct {
        const char *spec;
        bool allowed;
    } cases[] = {{"llvm", true},
                 {"llvm:inline-threshold=5", true},
                 {"llvm:hint-threshold=200", true},
                 {"llvm:hint-threshold=325", false},
                 {"cluster:hint-threshold=1", false}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct error err;
        struct setting setting = setting_default(spec_policy(cases[i].spec, &err));
        cr_assert(setting_apply_spec(&setting, cases[i].spec, &err));
        cr_expect_eq(step_options_allow_export(testbed->program, &setting, &err), cases[i].allowed, "%s",
                     cases[i].spec);
        g_autoptr(Tuner) tuner = tuner_new(testbed, &setting, 1, &(struct tune_options){0}, &err);
        cr_expect_eq(tuner != NULL, cases[i].allowed, "%s", cases[i].spec);
        if (!cases[i].allowed)
            expect_contains(err.message, "compiles b.c has -inlinehint-threshold=200");
    }
}

Test(steps, an_option_of_the_loader_cannot_differ_between_files)
{
    cr_expect(step_option_is_modelled("-import-instr-limit=5"));
    cr_expect_not(step_option_is_modelled("-sample-profile-hot-inline-threshold=5"));
    struct module module = {.name = "a.c", .options = "-sample-profile-hot-inline-threshold=5"};
    struct error err;
    cr_assert_not(step_options_check(&(struct program){.modules = &module, .module_count = 1}, &err));
    expect_contains(err.message, "module a.c: -sample-profile-hot-inline-threshold=5 cannot be simulated");
}
