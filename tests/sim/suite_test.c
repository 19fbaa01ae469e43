/* Several studies at once. */
#include "sim/tune/suite.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define STUDIES "datasets/tiny datasets/truetype datasets/mawk"

/* For each study, the size and the time of each setting over LLVM's default's. All bars are 10 points. */
static struct suite *suite_of(size_t studies, size_t settings, const double (*ratios)[MEASURES],
                              bool against_first)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < studies; i++)
        g_ptr_array_add(paths, g_strdup_printf("/suite/p%zu/study", i));
    for (size_t i = 0; i < settings; i++)
        g_ptr_array_add(names, "setting");
    struct suite *suite = suite_new(paths, names, against_first);
    for (size_t i = 0; i < studies * settings; i++) {
        suite->totals[i] = (struct totals){.text_bytes = 1,
                                           .bloat_vs_default = ratios[i][MEASURE_SIZE] - 1,
                                           .speedup_vs_default = 1 / ratios[i][MEASURE_TIME]};
        suite->errors[i / settings][MEASURE_SIZE] = suite->errors[i / settings][MEASURE_TIME] = 0.1;
    }
    return suite;
}

Test(suite, scores_are_as_on_paper)
{
    /* Against the first setting, the sizes are 1/4, 1.05, 1 and 20/21, whose product is 1/4. */
    static const double ratios[][MEASURES] = {{2, 1}, {0.5, 1}, {1, 1},   {1.05, 1},
                                              {3, 1}, {3, 1},   {2.1, 1}, {2, 1.0001}};
    g_autoptr(Suite) suite = suite_of(4, 2, ratios, true);
    const struct suite_score size = suite_score(suite, 1, MEASURE_SIZE, NONE),
                             time = suite_score(suite, 1, MEASURE_TIME, NONE);
    cr_expect_float_eq(size.mean, sqrt(0.5) - 1, 1e-12);
    cr_expect_float_eq(size.worst, 0.05, 1e-12);
    cr_expect(size.worst_study == 1 && size.wins == 2 && size.losses == 1 && size.unclear == 2);
    cr_expect(size.error >= 0.05 && size.error < 0.1);
    cr_expect(!time.wins && !time.losses);
    cr_expect_float_eq(suite_score(suite, 1, MEASURE_SIZE, 0).mean, 0, 1e-12);
    cr_expect_str_eq(suite->short_names->pdata[2], "p2");
}

Test(suite, a_study_that_is_left_out_has_no_say)
{
    /* The second setting is the smallest, but takes 4% longer on the last study; its mean time is within 1%.
     */
    static const double ratios[][MEASURES] = {{1, 1},   {0.5, 0.99}, {0.9, 1},    {1, 1},    {0.5, 0.99},
                                              {0.9, 1}, {1, 1},      {0.5, 1.04}, {1.3, 0.9}};
    g_autoptr(Suite) suite = suite_of(3, 3, ratios, false);
    struct tune_options options = {.goal = GOAL_SIZE, .tolerance = 0.01, .max_bloat = NAN};
    cr_expect_eq(suite_choose(suite, &options, NONE), 0);
    cr_expect_eq(suite_choose(suite, &options, 2), 1);
    options = (struct tune_options){.goal = GOAL_SPEED, .tolerance = 0.02, .max_bloat = NAN};
    cr_expect_eq(suite_choose(suite, &options, NONE), 2);
    cr_expect_eq(suite_choose(suite, &options, 0), 0);
}

/* One study has options of its own, and a name that CSV must quote. */
static void make_folder(void)
{
    shell_ok("mkdir $T/s && cp -r datasets/tiny $T/s/Tiny && cp -r datasets/truetype \"$T/s/=Odd, <b>\" && "
             "jq '.options = [\"-inline-threshold=50\"]' datasets/truetype/study.json >\"$T/s/=Odd, "
             "<b>/study.json\"");
}

Test(suite, each_row_is_that_of_the_study_alone_on_any_threads)
{
    make_folder();
    shell_ok("cd $T && for j in 1 3; do inlinesim compare s --policy all --set hot-percentile=90 --format "
             "json -j $j >$j; done && cmp 1 3");
    cr_expect_str_eq(
        shell_ok(
            "cd $T && jq -r '.results[] | .study, .policy' 1 | while read -r study && read -r policy; do "
            "inlinesim run \"$study\" --policy $policy --format json | jq -cS .summary; done"),
        shell_ok(
            "jq -cS '.results[] | del(.study, .policy, .bound, .bound_share, .size_change, .time_change, "
            ".size_within_error, .time_within_error)' $T/1"));
    cr_expect_str_eq(shell_ok("jq -c '[.reference, (.results, .means | length)]' $T/1"),
                     "[\"llvm:hot-percentile=90\",22,11]\n");
    cr_expect_str_eq(shell_ok("inlinesim compare " STUDIES " --policy none --format csv | cut -d, -f1,2"),
                     "study,policy\ndatasets/tiny,none\ndatasets/truetype,none\ndatasets/mawk,none\n");
}

Test(suite, shards_merge_and_give_the_means_of_the_whole)
{
    make_folder();
    const char *sweep = "cd $T && sweep() { inlinesim sweep s --vary hot-percentile=80,99 --vary "
                        "growth-limit=1,2,12 \"$@\"; }";
    shell_ok("%s && sweep --format csv >whole && for i in 1 2 3 4 5; do sweep --format csv --shard $i/5 "
             ">part$i; done && "
             "inlinesim merge part* -o merged && cmp whole merged && test $(wc -l <whole) = 13",
             sweep);
    cr_expect_str_eq(shell_ok("%s && sweep --resume merged", sweep), shell_ok("%s && sweep -j 1", sweep));
    cr_expect_str_eq(
        shell_ok("%s && sweep --resume part2 --format csv --means | head -n 2 | cut -d, -f1,2,3", sweep),
        "hot-percentile,growth-limit,policy\n80,1,\"llvm:hot-percentile=80\n");
    expect_contains(shell_ok("%s && sweep --shard 1/5", sweep), "This is one shard");
    expect_contains(shell("%s && echo >>s/Tiny/profile.prof && sweep --resume merged", sweep).err,
                    "of another sweep");
    shell_ok("inlinesim merge tests/samples/sweep-v3-suite.csv | cmp - tests/samples/sweep-v3-suite.csv");
}

Test(suite, stability_has_the_intervals_of_each_study_and_of_the_means)
{
    shell_ok("inlinesim stability " STUDIES
             " --policy llvm --policy none --resamples 4 --format json >$T/all");
    cr_expect_str_eq(shell_ok("jq -c '.results[2] | [.text_bytes_from, .text_bytes_to, .steady]' $T/all"),
                     shell_ok("inlinesim stability datasets/truetype --resamples 4 --format json | jq -c "
                              "'[(.intervals[1] | .low, .high), .steady]'"));
    cr_expect_str_eq(shell_ok("jq -c '[.means[] | .size_from < .size_to]' $T/all"), "[false,true]\n");
}

Test(suite, tuned_flags_are_the_setting_that_was_scored)
{
    shell_ok("inlinesim tune " STUDIES " --goal size --points 20 --tolerance 20 --out $T/flags && "
             "inlinesim tune " STUDIES " --goal size --points 20 --tolerance 20 --out $T/flags --format json "
             "-j 1 | cmp - $T/flags/suite.json");
    const char *scored =
        shell_ok("jq '.results[2] | select(.size_change < -0.05) | .text_bytes' $T/flags/suite.json");
    cr_expect_str_eq(
        shell_ok("inlinesim run datasets/mawk --policy $T/flags --format json | jq .summary.text_bytes"),
        scored);
    /* Flags for any program also take off an attribute that no function of this one has. */
    cr_expect_str_eq(shell_ok("inlinesim export datasets/mawk --policy $T/flags --out $T/one >/dev/null && "
                              "tail -n +2 $T/one/clang.flags | grep -v random-seed"),
                     shell_ok("grep -v remove-attribute=minsize $T/flags/clang.flags"));
    /* Leaving a study out is the same as never giving it. */
    cr_expect_str_eq(shell_ok("jq .left_out[2].policy $T/flags/suite.json"),
                     shell_ok("inlinesim tune datasets/{tiny,truetype} --goal size --points 20 --tolerance "
                              "20 --out $T/two --format json | jq .policy"));
    shell_ok("mkdir $T/old && cp tests/samples/suite-v1.json $T/old/suite.json && inlinesim run "
             "datasets/tiny --policy $T/old");
}

Test(suite, the_command_to_measure_tuned_flags_has_their_goal)
{
    expect_contains(
        shell_ok("inlinesim tune datasets/{tiny,truetype} --goal speed --points 10 --out $T/flags"),
        "/flags --goal speed --builds 2");
}

Test(suite, the_report_and_the_notebook_keep_names_as_text)
{
    make_folder();
    const char *page =
        shell_ok("cd $T && inlinesim report s --vary hot-percentile=80,99 --vary growth-limit=1,12");
    expect_contains(page, "=Odd, &lt;b&gt;");
    cr_expect_not(strstr(page, "<b>") || strstr(page, "<script") || strstr(page, "nan"));
    expect_contains(
        page,
        shell_ok(
            "cd $T && inlinesim compare s --policy cluster --format json | jq -j '.means[0].size_change' | "
            "awk '{printf \"%%+.1f%%%%</td>\", 100 * $1}'"));
    shell_ok("cd $T && inlinesim notebook s --vary hot-percentile=80,99 -o book");
    skip_if_sanitized();
    cr_expect_str_eq(
        shell_ok("HOME=$T /usr/bin/python3 tests/report/run_notebook.py $T/book/inlinesim.ipynb "
                 "'*studies.name, len(grid)' && ls $T/book/inlinesim-figures"),
        "3 plots\n=Odd, <b> Tiny "
        "12\nfrontier.pdf\nfrontier.svg\nheat-map.pdf\nheat-map.svg\nstudies.pdf\nstudies.svg\n");
}

Test(suite, each_mistake_is_named)
{
    static const struct {
        const char *command, *cause;
        int status;
    } cases[] = {
        {"compare datasets/tiny datasets/absent --policy all", "datasets/absent: there is no such study", 1},
        {"compare datasets/tiny datasets/README.md --policy all", "neither a study nor a folder of them", 1},
        {"compare datasets/tiny $PWD/datasets/tiny/ --policy all", "given twice", 2},
        {"compare " STUDIES " --policy all --program a", "describe one program", 2},
        {"compare datasets/tiny --policy all --format csv --means", "--means goes with several studies", 2},
        {"compare datasets/tiny $T/bad --policy all", "bad/profile.prof:1: ", 1},
        {"compare $T/good $T/bad --policy all -o $T/good/facts.json", "would be replaced", 1},
        {"run " STUDIES, "one profile is enough", 2},
        {"tune " STUDIES " --goal size --policy cluster --out $T/o", "one set of flags", 2},
        {"tune " STUDIES " --goal size --confirm true --out $T/o", "take one study", 2},
        {"tune " STUDIES " --goal size --out $T/good", "holds other files", 1},
    };
    shell_ok(
        "cp -r datasets/tiny $T/good && cp -r datasets/tiny $T/bad && echo 'main:x:1' >$T/bad/profile.prof");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct output output = shell("inlinesim %s", cases[i].command);
        cr_expect_eq(output.status, cases[i].status, "%s", cases[i].command);
        expect_contains(output.err, cases[i].cause);
        cr_expect_str_empty(output.out);
    }
}
