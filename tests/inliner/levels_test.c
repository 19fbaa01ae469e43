/* Each function's level: what sets it, what it moves, and the options that give it to a build. */
#include "inliner/policies/directive_file.h"
#include "sim/export/export.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>
#include <inttypes.h>

#define PROFILE "other:9:1\n 1: 9\n"
#define LEAF(name) "{'name': '" name "', 'size': 50, 'variants': [{'cost': 240, 'straight': false}]}"
#define CALLER(name, callee)                                                                                 \
    "{'name': '" name "', 'size': 9, 'calls': [{'callee': '" callee "', 'offset': 1}]}"
#define WITH(name, attributes) "{'name': '" name "', 'size': 3, 'attributes': [" attributes "]}"
#define STATIC(name, attributes)                                                                             \
    "{'name': '" name "', 'size': 3, 'linkage': 'local', 'attributes': [" attributes "]}"
#define MODULE(level, functions) "{'opt_level': '" level "', 'functions': [" functions "]}"

struct levels_case {
    const char *spec, *list, *expected;
};

static void run_case(struct runner *runner, const struct levels_case *each)
{
    const char *path = scratch_file("list", keep(g_strconcat("# a list\n", each->list, NULL)));
    run_spec(runner, keep(g_strdup_printf("llvm:vetoes=%s,%s", path, each->spec)));
}

static void expect_cases(const char *modules, const struct levels_case *cases,
                         const char *(*describe)(const struct runner *))
{
    g_autoptr(Testbed) testbed = testbed_of_modules(PROFILE, modules);
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->detail = DETAIL_ALL;
    for (; cases->spec; cases++) {
        run_case(runner, cases);
        const char *got = describe(runner);
        cr_expect_str_eq(got, cases->expected, "%s with \"%s\": %s", cases->spec, cases->list, got);
    }
}

static const char *thresholds(const struct runner *runner)
{
    const DecisionArray *decisions = expanded_plan(runner->pipeline)->decisions;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < decisions->len; i++)
        g_string_append_printf(text, "%s%" PRId64, i ? " " : "", decisions->at[i].threshold);
    return keep(g_string_free(text, FALSE));
}

/* Each function's level, and then the options, without their "-force-". */
static const char *levels_and_options(const struct runner *runner)
{
    GString *text = g_string_new(NULL);
    for (uint32_t f = 0; f < runner->testbed->program->function_count; f++)
        g_string_append_printf(text, "%s ", optimize_for_words[plan_level(runner->plan, f)]);
    g_string_append_c(text, '|');
    struct level_options options = level_options_for(runner);
    const GPtrArray *lists[] = {options.for_all, options.by_name};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (guint i = 0; i < lists[list]->len; i++)
            g_string_append_printf(text, " %s", (const char *)lists[list]->pdata[i]);
    level_options_clear(&options);
    g_string_replace(text, "-force-attribute=", "+", 0);
    g_string_replace(text, "-force-remove-attribute=", "-", 0);
    g_string_replace(text, UNVERIFIED_BITCODE, "unverified", 0);
    return keep(g_string_free(text, FALSE));
}

#define TWO_CALLS(first, second)                                                                             \
    MODULE(first, CALLER("a", "f") "," LEAF("f")) "," MODULE(second, CALLER("b", "g") "," LEAF("g"))

Test(levels, the_callers_level_lowers_the_threshold_and_the_callees_does_not)
{
    expect_cases(TWO_CALLS("O3", "O2"),
                 (const struct levels_case[]){{"", "", "250 225"},
                                              {"optimize-for=speed", "", "250 225"},
                                              {"optimize-for=size", "", "50 50"},
                                              {"optimize-for=minsize", "", "5 5"},
                                              {"", "minsize f\nsize b", "250 50"},
                                              {"optimize-for=minsize", "speed a", "250 5"},
                                              {"", "minsize *\nsize a", "50 5"},
                                              {"optimize-for=size", "minsize *", "50 50"},
                                              /* That option switches LLVM's lower thresholds off. */
                                              {"optimize-for=minsize,inline-threshold=99", "", "99 99"},
                                              {0}},
                 thresholds);
}

Test(levels, speed_leaves_a_build_for_size_the_thresholds_of_its_pipeline)
{
    expect_cases(MODULE("Oz", CALLER("a", "f") "," LEAF("f") "," CALLER(
                                  "b", "g") ","
                                            "{'name': 'g', 'size': 50, 'attributes': ['inlinehint'], "
                                            "'variants': [{'cost': 240, 'straight': false}]}"),
                 (const struct levels_case[]){{"", "", "5 5"}, {"optimize-for=speed", "", "5 325"}, {0}},
                 thresholds);
}

Test(levels, marks_spare_optnone_and_keep_the_sources_attributes)
{
    expect_cases(
        MODULE("O3", WITH("plain", "") "," WITH("cold", "'cold', 'optsize'") "," WITH(
                         "tiny", "'minsize'") "," WITH("slow", "'optnone', 'noinline'")),
        (const struct levels_case[]){
            {"", "", "speed size minsize speed |"},
            {"optimize-for=speed", "speed cold", "speed size minsize speed |"},
            {"optimize-for=size", "", "size size minsize speed | +optsize unverified -slow:optsize"},
            {"optimize-for=minsize", "speed cold\nsize plain",
             "size size minsize speed | +optsize unverified -slow:optsize"},
            {"optimize-for=minsize", "speed cold",
             "minsize size minsize speed | +optsize +minsize unverified -slow:optsize -cold:minsize "
             "-slow:minsize"},
            {"", "minsize plain\nminsize cold\nminsize slow",
             "minsize minsize minsize speed | unverified +plain:optsize +plain:minsize +cold:minsize"},
            {0}},
        levels_and_options);
}

Test(levels, speed_takes_off_the_marks_of_the_build_alone)
{
    expect_cases(MODULE("Oz", WITH("plain", "'optsize', 'minsize'")),
                 (const struct levels_case[]){{"", "", "minsize |"},
                                              {"optimize-for=minsize", "", "minsize |"},
                                              {"optimize-for=size", "", "size | -minsize"},
                                              {"optimize-for=speed", "", "speed | -optsize -minsize"},
                                              {"", "size plain", "size | -plain:minsize"},
                                              {0}},
                 levels_and_options);
    expect_cases(MODULE("Os", WITH("plain", "'optsize'") "," WITH("cold", "'cold', 'optsize'")),
                 (const struct levels_case[]){{"optimize-for=speed", "", "speed size | -plain:optsize"}, {0}},
                 levels_and_options);
}

Test(levels, statics_of_one_name_share_what_is_asked)
{
    expect_cases(
        MODULE("O2", STATIC("s", "") "," STATIC("c", "") "," STATIC("n", "")) "," MODULE(
            "O2", STATIC("s", "") "," STATIC("c", "'cold', 'optsize'") "," STATIC("n", "'optnone'")),
        (const struct levels_case[]){
            {"", "size s\nspeed c\nsize n", "size speed speed size size speed | unverified +s:optsize"},
            /* To take the mark off the plain `c` would take it off the cold one. */
            {"optimize-for=size", "speed c",
             "size size speed size size speed | +optsize unverified -n:optsize"},
            {0}},
        levels_and_options);
}

Test(levels, a_rollback_takes_them_back_and_a_repeat_takes_them_along)
{
    g_autoptr(Testbed) testbed = testbed_of_modules(PROFILE, TWO_CALLS("O2", "O2"));
    g_autoptr(Runner) runner = runner_new(testbed);
    g_autoptr(Runner) other = runner_new(testbed);
    runner_start(runner, &testbed->usual_setting);
    runner_start(other, &testbed->usual_setting);
    struct plan *plan = runner->plan;
    cr_expect(plan_set_level(plan, 0, OPTIMIZE_FOR_SIZE));
    struct checkpoint checkpoint = plan_checkpoint(plan);
    plan_set_level(plan, 0, OPTIMIZE_UNSET);
    plan_set_level(plan, 1, OPTIMIZE_FOR_SPEED);
    plan_set_level(plan, NONE, OPTIMIZE_FOR_MINSIZE);
    plan_repeat(plan, other->plan);
    plan_rollback(plan, checkpoint);
    cr_expect_str_eq(levels_and_options(runner), "size speed speed speed | unverified +a:optsize");
    cr_expect_str_eq(levels_and_options(other),
                     "minsize speed minsize minsize | +optsize +minsize unverified -f:optsize -f:minsize");
}

/* At 250, `f` is inlined; at 225, `g` is not. */
Test(levels, a_level_redoes_only_the_module_of_its_function)
{
    g_autoptr(Testbed) testbed = testbed_of_modules(PROFILE, TWO_CALLS("O3", "O2"));
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->detail = DETAIL_TOTALS;
    static const struct levels_case runs[] = {
        {"", "size a", "1 0"},
        {"", "size a\nspeed b", "0 0"},
        {"optimize-for=size", "", "2 0"},
        {"", "size *", "0 0"},
        {"", "", "0 1"} /* The first objects are still in the cache. */};
    run_spec(runner, "llvm:inline-threshold=1");
    run_spec(runner, "llvm");
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        run_case(runner, &runs[i]);
        cr_expect_str_eq(
            keep(g_strdup_printf("%u %" PRIu64, runner->pipeline->jobs_run, runner->pipeline->cgscc_inlined)),
            runs[i].expected, "run %zu", i);
    }
}

#define ODD_NAMES MODULE("O2", WITH("a, b@c", "") "," WITH("x:y", ""))

Test(levels, a_list_is_read_in_any_case_and_written_back)
{
    g_autoptr(Testbed) testbed = testbed_of_modules(PROFILE, ODD_NAMES);
    g_autoptr(Runner) runner = runner_new(testbed);
    run_case(runner,
             &(struct levels_case){"optimize-for=size", "speed a, b@c\r\n  MinSize\t a, b@c \r\n", ""});
    g_autoptr(Export) export = export_new(runner, false);
    cr_expect_str_eq(export->calls, "# inlinesim calls 1\nsize *\nminsize a, b@c\n");
    cr_expect_str_eq(export->level_file.text, "-mllvm -force-attribute=a,\\ b@c:minsize\n");
    const char *expected = "minsize size | +optsize unverified +a, b@c:minsize";
    cr_expect_str_eq(levels_and_options(runner), expected);
    run_spec(runner, keep(g_strconcat("listed:file=", scratch_file("again", export->calls), NULL)));
    cr_expect_str_eq(levels_and_options(runner), expected);
}

Test(levels, a_bad_line_is_refused_with_its_cause)
{
    g_autoptr(Testbed) testbed = testbed_of_modules(PROFILE, ODD_NAMES);
    g_autoptr(Runner) runner = runner_new(testbed);
    runner_start(runner, &testbed->usual_setting);
    static const char *const cases[][2] = {{"size", "expected a function after \"size\""},
                                           {"size nobody", "no function \"nobody\""},
                                           {"minsize x:y", "cannot name \"x:y\""},
                                           {"optsize *", "speed, size or minsize"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct error err;
        cr_assert_null(directive_file_read(scratch_file("list", cases[i][0]), runner->plan, &err));
        expect_contains(err.message, cases[i][1]);
    }
}

Test(levels, the_baseline_and_the_default_stay_the_users_build)
{
    g_autoptr(Testbed) plain = testbed_of_dataset("truetype");
    g_autoptr(Runner) runner = runner_new(plain);
    run_spec(runner, "llvm:optimize-for=minsize");
    json_auto_t *summary = shell_json(
        "inlinesim run " DATASET("truetype") " --set optimize-for=minsize --format json | jq .summary");
    cr_expect_lt(runner->totals.bloat_vs_default, 0);
    cr_expect_float_eq(json_number_value(json_object_get(summary, "bloat")), runner->totals.bloat, 1e-6);
    cr_expect_float_eq(json_number_value(json_object_get(summary, "bloat_vs_default")),
                       runner->totals.bloat_vs_default, 1e-6);
}

Test(levels, results_show_them)
{
    scratch_file("list", "minsize loop\n");
#define LISTED TINY " --set vetoes=$T/list "
    cr_expect_str_eq(shell_ok("inlinesim run " LISTED
                              "--format json | jq -j '.functions[] | \"\\(.name) \\(.optimize_for);\"'"),
                     "main speed;wrapper speed;loop minsize;leaf speed;");
    expect_contains(shell_ok("inlinesim run " LISTED), "3 for speed, 0 for size, 1 for minsize");
    cr_expect_str_eq(shell_ok("inlinesim diff " LISTED "--format json | jq -j '.functions[] | "
                              "select(.name == \"loop\") | .old_optimize_for + \" \" + .new_optimize_for'"),
                     "speed minsize");
    expect_contains(shell_ok("inlinesim diff " LISTED), "compiled at another level: 1.");
    expect_contains(shell_ok("inlinesim explain " LISTED "leaf"),
                    "loop is optimised for minsize, where your build has speed");
    cr_expect_str_eq(shell_ok("inlinesim explain " LISTED "leaf --format json | "
                              "jq -j '.function.optimize_for + \" \" + .explained[0].optimize_for'"),
                     "speed minsize");
}

Test(levels, a_plugin_sets_them_and_takes_them_back)
{
    scratch_file("levels.c",
                 "#include <inlinesim/plugin.h>\n"
                 "static const char *run(const struct inlinesim_api *api, struct inlinesim_run *run,\n"
                 "                       const double *param) {\n"
                 "  if (!INLINESIM_HAS(api, set_level) || api->functions(run) != 5) return \"count\";\n"
                 "  uint32_t before = api->checkpoint(run);\n"
                 "  double bytes = api->total(run, INLINESIM_TEXT_BYTES);\n"
                 "  api->set_level(run, \"loop\", INLINESIM_FOR_MINSIZE);\n"
                 "  if (api->level(run, \"loop\") != INLINESIM_FOR_MINSIZE) return \"level\";\n"
                 "  if (api->total(run, INLINESIM_TEXT_BYTES) == bytes) return \"estimate\";\n"
                 "  api->rollback(run, before);\n"
                 "  if (api->total(run, INLINESIM_TEXT_BYTES) != bytes) return \"rollback\";\n"
                 "  if (api->set_level(run, \"nobody\", INLINESIM_FOR_SIZE) ||\n"
                 "      api->level(run, \"nobody\") != INLINESIM_NO_LEVEL) return \"nobody\";\n"
                 "  for (uint32_t f = 0; f < 5; f++)\n"
                 "    if (api->function_samples(run, f) < 1000)\n"
                 "      api->set_level(run, api->function_name(run, f), (int)param[0]);\n"
                 "  api->consult(run, \"listed:file=list\");\n"
                 "  api->follow(run);\n"
                 "  return 0;\n"
                 "}\n"
                 "static const struct inlinesim_param params[] = {{\"cool\", 1, 0, 9, 1, \"\"}};\n"
                 "const struct inlinesim_policy inlinesim_plugin = {1, \"\", params, 1, run};\n");
    scratch_file("list", "minsize leaf\nminsize log\n");
    shell_ok("cc -Iinclude -shared -fPIC $T/levels.c -o $T/levels.so && ln -s $PWD/datasets $T");
    cr_expect_str_eq(shell_ok("cd $T && inlinesim run " TINY
                              " --policy ./levels.so:cleanup=0 --format json | "
                              "jq -j '.functions[] | \"\\(.name) \\(.optimize_for);\"'"),
                     "main size;wrapper size;loop speed;leaf minsize;log size;");
    expect_contains(shell("cd $T && inlinesim run " TINY " --policy ./levels.so:cool=4").err,
                    "asked for level 4, and there is none");
}

Test(levels, a_sweep_varies_them_and_knows_its_list_by_its_lines)
{
    const char *sweep =
        "inlinesim sweep " TINY " --set vetoes=$T/list --vary optimize-for=speed,minsize --format csv";
    scratch_file("list", "# none\n");
    const char *first = shell_ok("%s | grep -oE 'v[0-9.]+-[0-9a-f]{12}' | uniq", sweep);
    /* The 1000 calls of `leaf` cost 75, which is under a hot call's threshold, and over that of minsize. */
    cr_expect_str_eq(shell_ok("%s | cut -d, -f1,4", sweep), "optimize-for,calls\nspeed,2\nminsize,1002\n");
    /* It changes nothing at the first point. */
    scratch_file("list", "speed loop\n");
    cr_expect_str_neq(shell_ok("%s | grep -oE 'v[0-9.]+-[0-9a-f]{12}' | uniq", sweep), first);
}
