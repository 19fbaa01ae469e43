#include "notebooks-export/report/report.h"
#include "sim/analysis/attribution.h"
#include "sim/analysis/outcomes.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define ODD_NAMES "tests/report/odd-names.prof"
#define PYTHON "/usr/bin/python3 -B tests/report/"

static const char fates_profile[] = "[main]:1000:1\n 1: 1000\n"
                                    "[main:1 @ hot]:1000:1000\n 1: 1000\n"
                                    "[main:2 @ big]:1000:1000\n 1: 1000\n"
                                    "[main:3 @ small]:1:1\n 1: 1\n"
                                    "[main:4 @ gone]:5:5\n 1: 5\n"
                                    "[main:2 @ big:1 @ hot]:500:500\n 1: 500\n";
static const char fates_program[] = "{'name': 'main', 'size': 50, 'calls': ["
                                    " {'callee': 'hot', 'offset': 1, 'cost': 100, 'growth': 20},"
                                    " {'callee': 'big', 'offset': 2, 'cost': 9000, 'growth': 900},"
                                    " {'callee': 'small', 'offset': 3, 'cost': -10, 'growth': 1}]},"
                                    "{'name': 'big', 'size': 900, 'calls': ["
                                    " {'callee': 'hot', 'offset': 1, 'cost': 100, 'growth': 15}]},"
                                    "{'name': 'hot', 'size': 22}, {'name': 'small', 'size': 2}";

Test(report, each_context_gets_the_fate_of_its_call)
{
    g_autoptr(Testbed) testbed = testbed_of(fates_profile, fates_program);
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->detail = DETAIL_ALL;
    run_spec(runner, "priority:hot-count=100,inline-size=0");
    g_autoptr(Outcomes) outcomes = outcomes_new(runner);
    const struct context_outcome *fates = outcomes->contexts;
    g_autoptr(GString) all = g_string_new(NULL);
    const struct profile *profile = runner->plan->graph->profile;
    for (uint32_t c = 1; c < profile->context_count; c++) {
        g_string_printf(all, "%u %s %s %.0f;", fates[c].depth, profile->names[profile->contexts[c].name].text,
                        context_outcome_word(&fates[c]), fates[c].samples);
        expect_contains("1 main none 3506; 2 hot policy 1000; 2 big called 1500; 2 small cleanup 1; "
                        "2 gone none 5; 3 hot policy 500;",
                        all->str);
    }
    cr_expect_eq(profile->context_count, 7);

    g_autoptr(CalleeGrowthArray) callees = growth_by_callee(runner->plan);
    cr_assert_eq(callees->len, 1);
    const struct callee_growth *hot = callees->at;
    cr_expect(hot->copies == 2 && hot->ir_growth == 35 && hot->calls_removed == 1500);
}

Test(report, growth_by_function_adds_up_to_the_bloat)
{
    g_autoptr(Testbed) testbed = testbed_of_dataset("stb");
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "replay");
    g_autoptr(FunctionGrowthArray) list = growth_by_function(runner);
    double before = 0, after = 0;
    for (guint i = 0; i < list->len; i++) {
        before += list->at[i].bytes_before;
        after += list->at[i].bytes;
    }
    cr_expect_float_eq(after, runner->totals.text_bytes, 1);
    cr_expect_float_eq((after / before) - 1, runner->totals.bloat, 1e-4);
}

Test(report, has_the_figures_of_run)
{
    json_auto_t *page = json_deep_copy(shell_json(
        "inlinesim report " TINY " --policy hottest --policy none --vary growth-limit=1,2,3" PAGE_DATA));
    const json_t *run = shell_json("inlinesim run " TINY " --policy hottest --format json");
    const json_t *points = json_object_get(page, "points");
    for (const struct figure *figure = figures; figure->key; figure++)
        cr_expect(json_equal(json_object_get(json_array_get(points, 0), figure->key),
                             json_object_get(json_object_get(run, "summary"), figure->key)),
                  "%s", figure->key);
    static const char *const first[] = {"hottest", "none", "llvm", "hottest:hot-percentile=50,growth-limit=1",
                                        "hottest:hot-percentile=70,growth-limit=1"};
    for (size_t i = 0; i < G_N_ELEMENTS(first); i++)
        cr_expect_str_eq(json_string_value(json_object_get(json_array_get(points, i), "policy")), first[i]);
}

Test(report, is_the_same_on_any_number_of_threads)
{
    shell_ok("inlinesim report " TINY " -j 1 -o $T/one && inlinesim report " TINY " -j 3 | cmp $T/one");
}

Test(report, leaves_out_the_smallest_contexts_to_stay_small)
{
    g_autoptr(GString) profile = g_string_new(NULL);
    for (int i = 1; i <= 6000; i++)
        g_string_append_printf(profile, "f%01900d:%d:1\n 1: %d\n", i, i, i);
    shell_ok("inlinesim report %s --vary hot-percentile=99 --vary growth-limit=1 -o $T/r.html",
             scratch_file("long.prof", profile->str));
    cr_expect_leq(g_ascii_strtoll(shell_ok("stat -c %%s $T/r.html"), NULL, 10), REPORT_BYTE_LIMIT);
    cr_expect_str_eq(shell_ok("cat $T/r.html" PAGE_DATA " | jq -c '[.contexts_left_out > 0, "
                              ".contexts_left_out + (.contexts | length), .contexts[1][3]]'"),
                     "[true,6001,6000]\n");
}

Test(report, refuses_bad_arguments_and_writes_nothing)
{
    static const struct {
        const char *arguments, *message;
        int status;
    } cases[] = {
        {TINY " --vary growth-limt=1,2", "growth-limit", 2},
        {TINY " --vary hot-count=1 --vary limit-min=1 --vary limit-max=1", "at most two", 2},
        {TINY " --vary hot-count=1..100 --vary limit-min=1..100", "10000 cells", 2},
        {"absent.prof", "absent.prof", 1},
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        struct output output =
            shell("inlinesim %s %s -o $T/out", i % 2 ? "report" : "notebook", cases[i / 2].arguments);
        cr_expect_eq(output.status, cases[i / 2].status, "%s", output.err);
        expect_contains(output.err, cases[i / 2].message);
        cr_expect_not(g_file_test(scratch_path("out"), G_FILE_TEST_EXISTS));
    }
}

/* Every build but the first is a quarter smaller. */
#define TUNE_TINY                                                                                            \
    "inlinesim tune " TINY " --goal size --points 20 --builds 2 --out $T/tuned "                             \
    "--confirm \"if mkdir $T/once; then echo 400 100; else echo 300 100; fi\" >/dev/null 2>&1"

static void write_real_report(const char *name, const char *dataset, const char *facts)
{
    shell_ok("N=$T/%s D=datasets/%s && echo $D --program $D/%s >$N.inputs && inlinesim convert $D/cs.afdo.gz "
             "-o $N.prof && inlinesim report $(cat $N.inputs) -j 1 --vary hot-percentile=90,99 "
             "--vary hot-callsite-threshold=225,3000 -o $N.html",
             name, dataset, facts);
}

Test(report, works_in_chromium)
{
    skip_if_sanitized();
    write_real_report("c", "mawk", "O3-facts.json.gz");
    write_real_report("cpp", "rapidxml", "facts.json.gz");
    shell_ok(TUNE_TINY " && inlinesim report " TINY " --tuned $T/tuned -o $T/tuned.html");
    shell_ok("inlinesim report " ODD_NAMES " --set cleanup=0 -o $T/odd.html && HOME=$T " PYTHON
             "check_page.py $T");
}

Test(report, refuses_a_tuning_that_is_damaged_or_of_other_inputs)
{
    static const struct {
        const char *edit, *message;
    } cases[] = {
        {".kind = \"run\"", "not the JSON that `inlinesim tune` writes"},
        {".schema = 9", "needs a newer inlinesim"},
        {".builds[1].measured = 3", "item 2"},
        {"del(.result)", "\"result\""},
        {".inputs.samples = 5", "another profile"},
        {".inputs.build.lto = \"thin\"", "whose lto is thin"},
    };
    shell_ok(TUNE_TINY);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct output output = shell("jq '%s' $T/tuned/tune.json >$T/tune.json && inlinesim report " TINY
                                     " --tuned $T -o $T/out",
                                     cases[i].edit);
        cr_expect_eq(output.status, 1, "%s", cases[i].edit);
        expect_contains(output.err, cases[i].message);
    }
    cr_expect_not(g_file_test(scratch_path("out"), G_FILE_TEST_EXISTS));
    cr_expect_neq(shell("inlinesim report " TINY " --tuned $T/tuned -o $T/tuned/tune.json").status, 0);
    /* A file never has a plugin loaded. */
    cr_expect_str_eq(shell_ok("jq '.result.policy = \"./absent.so\"' $T/tuned/tune.json >$T/tune.json && "
                              "inlinesim report " TINY " --tuned $T" PAGE_DATA " | jq .tuning.point"),
                     "null\n");
}

Test(report, notebook_executes_and_keeps_names_as_text)
{
    skip_if_sanitized();
    shell_ok("inlinesim notebook " ODD_NAMES " -o $T/study");
    expect_contains(shell_ok("cat $T/study/contexts.csv"), ",\"'=1+1\",\"'=1+1\"\n");
    expect_contains(shell_ok("cat $T/study/steps.csv"), "id,step\n1,\n2,compile\n");
    cr_expect_str_eq(shell_ok("grep -c ',policy,compile,hot,' $T/study/calls.csv"), "8\n");
    cr_expect_str_eq(shell_ok("grep -E '(^|,)\"?[=@]' $T/study/*.csv | wc -l || true"), "0\n");
    cr_expect_str_eq(shell_ok("HOME=$T " PYTHON "run_notebook.py $T/study/inlinesim.ipynb "
                              "'*sorted(contexts.name)[:6], contexts.own_samples.sum(), len(grid)'"),
                     "4 plots\n$\\bad$ <!--<script> </script><b>bold</b> "
                     "<img/src=x/onerror=document.title='ran'> =1+1 NaN 10000 48\n");
}
