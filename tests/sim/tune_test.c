/* tune, with scripts that stand for a build and give the figures that each test needs. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define TUNE "inlinesim tune " DATASET("stb") " --points 20 --out $T/out "

/* A command whose Nth run is the Nth of these lines of shell. It keeps a copy of each run's flags. */
static const char *scripted(const char *lines)
{
    scratch_file("lines", lines);
    scratch_file("build", "echo >>$T/runs; n=$(wc -l <$T/runs); cp \"$INLINESIM_FLAGS\" $T/flags.$n; eval "
                          "\"$(sed -n ${n}p $T/lines)\"");
    return "--confirm 'sh $T/build'";
}

static void expect_result(const char *filter)
{
    cr_expect_eq(shell("jq -e '%s' $T/out/tune.json", filter).status, 0, "not so: %s", filter);
}

Test(tune, without_builds_the_result_meets_the_goal_in_the_simulator)
{
    shell_ok(TUNE "--goal size --jobs 1 && cp -r $T/out $T/first");
    expect_result(".tolerance == 0.01 and (.result.summary | .bloat_vs_default < -0.2 and "
                  ".speedup_vs_default >= 1 / 1.01)");
    shell_ok(TUNE "--goal size --jobs 3 && diff -r $T/first $T/out && ! grep accurate $T/out/clang.flags");
    shell_ok(TUNE "--goal size --cost instructions");
    expect_result(
        ".tolerance == 0 and .result.predicted.cost_change <= 0 and .result.predicted.size_change < 0");
    expect_contains(shell_ok(TUNE "--goal size --set optimize-for=speed"), "profile-sample-accurate would");
    expect_result(".accurate_size_change < 0");
    shell_ok(TUNE "--goal speed");
    expect_result(".result.summary | .bloat_vs_default <= 0 and .speedup_vs_default > 1");
}

Test(tune, max_bloat_is_kept_or_refused)
{
    shell_ok(TUNE "--goal speed --max-bloat=$(inlinesim run " DATASET(
        "stb") " --format json | jq '.summary.bloat * 100 - 3')%%");
    expect_result(".result.summary.bloat_vs_default < -0.02");
    struct output output = shell("rm -r $T/out; " TUNE "--goal speed --max-bloat=-95");
    cr_expect_eq(output.status, 1);
    shell_ok("test ! -e $T/out/clang.flags");
}

Test(tune, options_widen_and_narrow_the_search)
{
    shell_ok(TUNE "--goal size --flags-only --allow-accurate --set inline-threshold=99 --tolerance 5");
    shell_ok("cd $T/out; test ! -e plan.prof -a ! -e calls.txt && grep -e -profile-sample-accurate=1 "
             "clang.flags && grep -e "
             "-inline-threshold=99 clang.flags");
    cr_expect_eq(shell(TUNE "--goal size --flags-only --policy cluster").status, 2);
}

/* LLVM's default and the three rivals. */
#define RIVALS "echo 1000 50\necho 900 60\necho 600 52\necho 800 50.9\n"

Test(tune, the_measured_figures_decide)
{
    const char *lines = RIVALS
        "echo noise; printf ' 700\\t5.04e1\\r\\n\\n'\necho 950 40\necho 1001 30\necho 500 60\necho 1 1\n";
    expect_contains(shell_ok(TUNE "--goal size --builds 8 %s", scripted(lines)),
                    "against -Oz with the profile: size +16.7%");
    expect_result("[.builds[] | .rival // .chosen] == [false, \"no-profile\", \"Oz\", \"Os\", true, false, "
                  "false, false]");
    expect_result("[.frontier[] | [.within, .build]] == [[0, 6], [0.01, 5], [0.02, 5], [0.05, 3]]");
    shell_ok("diff <(sed 's|builds/5/||' $T/flags.5) $T/out/clang.flags && test ! -s $T/flags.2 && grep -x "
             "-e '-Xclang -Oz' $T/flags.3 &&"
             "grep -x -e '-Xclang -Os' $T/flags.4 && test $(wc -l <$T/runs) = 8 && rm $T/runs");
    shell_ok(TUNE "--goal speed --builds 7 %s", scripted(lines));
    expect_result(".result.measured.cost == 40");
}

Test(tune, a_flag_that_is_as_good_is_handed_back)
{
    /* The search's build is smaller than -Oz, but by under 1%. */
    expect_contains(
        shell_ok(TUNE "--goal size --builds 5 --tolerance 5 %s", scripted(RIVALS "echo 595 50\n")),
        "Nothing that the search found beats -Oz");
    shell_ok("diff <(sed 's|builds/3/||; 1d; /seed/d' $T/flags.3) <(sed '1d; /seed/d' $T/out/clang.flags) && "
             "rm $T/runs");
    shell_ok(TUNE "--goal size --builds 3 %s && test ! -s $T/out/clang.flags && ! grep prof "
                  "$T/out/inlinesim-*.cfg | grep -v '#'",
             scripted("echo 1000 50\necho 900 50\necho 950 50\n"));
    expect_result(".result.rival == \"no-profile\"");
    expect_contains(shell_ok("inlinesim check $T/out --binary /bin/true"), "nothing in it can go stale");
    expect_contains(shell("inlinesim run " DATASET("stb") " --policy $T/out").err, "it is the baseline");
}

Test(tune, any_build_can_be_picked_with_no_further_build)
{
    shell_ok(TUNE "--goal size --builds 6 %s && cp -r $T/out $T/first",
             scripted(RIVALS "echo 700 50\necho 500 52\n"));
    for (int number = 6; number >= 3; number -= 3) {
        shell_ok(TUNE "--pick %d && cmp $T/out/{,builds/%d/}inlinesim-plan.h", number, number);
        expect_result(
            keep(g_strdup_printf(".picked and .result.number == %d and (.builds | length) == 6", number)));
    }
    shell_ok(TUNE "--pick 5 && diff -r -x tune.json $T/first $T/out && test $(wc -l <$T/runs) = 6");
    expect_contains(shell(TUNE "--pick 7").err, "no record of a build 7");
    expect_contains(shell("inlinesim tune " DATASET("truetype") " --out $T/out --pick 3").err,
                    "would not come out as it was measured");
    shell_ok("diff -r -x tune.json $T/first $T/out");
}

Test(tune, its_folder_is_a_policy_with_one_name)
{
    shell_ok(TUNE "--goal size && mv $T/out $T/'a, b' && inlinesim export " DATASET(
        "stb") " --policy hottest:depth-weight=2 --out $T/plan");
    shell_ok("inlinesim run " DATASET(
        "stb") " --policy $T/'a, b' --format json | jq -e --slurpfile tuned $T/'a, b'/tune.json '.summary == "
               "$tuned[0].result.summary and .policy == env.T + \"/a, b\"'");
    cr_expect_str_eq(
        shell_ok("inlinesim compare " DATASET("stb") " --policy $T/plan --policy hottest:depth-weight=2 "
                                                     "--format csv | cut -d , -f 2- | uniq | wc -l"),
        "2\n");
    expect_contains(
        shell_ok("inlinesim diff " DATASET("stb") " --policy llvm --policy $T/plan:hint-threshold=9"),
        "/plan:hint-threshold=9");
    shell_ok("for command in 'explain main' dot 'report --vary hot-percentile=90,99 --vary "
             "hint-threshold=1,2'; do set -- $command;"
             "inlinesim $1 " DATASET(
                 "stb") " ${@:2} --policy $T/'a, b' >$T/said || exit; done; grep -q '\"tuning\":{' $T/said");
    struct output plugin =
        shell("sed -i 's|\"hottest:|\"./mine.so:|' $T/plan/origin.json; inlinesim run " DATASET(
            "stb") " --policy $T/plan");
    cr_expect_eq(plugin.status, 1);
    expect_contains(plugin.err, "must be a built-in policy");
}

Test(tune, a_folder_that_names_no_policy_is_read_from_its_flags)
{
    static const char *const specs[] = {"llvm:hot-percentile=90,inline-threshold=50", "none",
                                        "hottest:hint-threshold=100"};
    const char *inputs = DATASET("truetype");
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++) {
        shell_ok("inlinesim export %s --policy %s --out $T/old", inputs, specs[i]);
        shell_ok(
            "jq -s '.[0] + (.[1] | {profile})' tests/samples/origin-v1.json $T/old/origin.json >$T/first && "
            "mv $T/first $T/old/origin.json");
        cr_expect_str_eq(shell_ok("inlinesim compare %s --policy %s --policy $T/old --format json | "
                                  "jq '[.results[] | [.text_bytes, .inlined]] | unique | length'",
                                  inputs, specs[i]),
                         "1\n", "%s", specs[i]);
    }
}

/* Each build waits until its whole round of three has begun, and gives its own number away in its size. */
Test(tune, builds_run_side_by_side_through_a_launcher)
{
    scratch_file("build", "n=$(basename $(dirname $INLINESIM_FLAGS)); echo \"$n $LAUNCHED\" >>$T/runs\n"
                          "until [ $(wc -l <$T/runs) -ge $((n > 3 ? 5 : 3)) ]; do sleep 0.01; done\n"
                          "[ $n != 2 ] && echo $((n == 4 ? 500 : 1000 - n)) 50\n");
    expect_contains(shell(TUNE "--goal size --builds 5 --parallel 3 --timeout 100 --launcher 'env "
                               "LAUNCHED=yes' --confirm 'sh $T/build'")
                        .err,
                    "build 2 failed");
    cr_expect_str_eq(shell_ok("sort $T/runs | xargs"), "1 yes 2 yes 3 yes 4 yes 5 yes\n");
    expect_result("[.builds[].measured.size] == [999, null, 997, 500, 995] and .builds[0].default and "
                  ".builds[3].chosen and ([.builds[].summary] | unique | length == 5)");
}

Test(tune, max_bloat_counts_from_a_real_build_without_a_profile)
{
    shell_ok(TUNE "--goal speed --max-bloat 50 --builds 4 %s && test ! -s $T/flags.2",
             scripted("echo 1000 50\necho 800 70\necho 1201 30\necho 1199 40\n"));
    expect_result(".result.measured.size == 1199");
}

Test(tune, if_nothing_is_better_the_default_is_returned)
{
    expect_contains(shell_ok(TUNE "--goal size --builds 3 --confirm 'echo 7 7'"),
                    "Nothing beats LLVM's default");
    cr_expect_str_eq(shell_ok("sed '1d; /^-frandom-seed/d' $T/out/clang.flags"), "");
}

Test(tune, a_command_that_fails_or_hangs_costs_one_candidate)
{
    struct output output =
        shell(TUNE "--goal size --builds 8 --timeout 5 %s",
              scripted("exit 1\necho 1000 50\necho 1 1; exit 3\necho 1 1; sleep 600\necho 1\n"
                       "echo 0 nan\necho 1 1 1\necho 800 50\n"));
    cr_expect_eq(output.status, 0);
    expect_contains(output.err, "build 3 failed: it ended with status 3");
    expect_contains(output.err, "build 4 failed: it was stopped after 5 seconds");
    expect_contains(output.err, "build 5 failed: its last line must be two numbers");
    expect_result(".result.measured.size == 800 and ([.builds[] | select(.failed)] | length) == 5");
}

Test(tune, without_the_default_there_is_no_result)
{
    struct output output = shell(TUNE "--goal size --confirm false");
    cr_expect_eq(output.status, 1);
    expect_contains(output.err, "nothing to compare with");
    shell_ok("test ! -e $T/out/clang.flags");
}

static struct output tune_until_killed(const char *lines)
{
    return shell("$INLINESIM tune " DATASET(
                     "stb") " --points 20 --out $T/out --goal size --builds 6 %s & echo $! >$T/pid; wait $!",
                 scripted(lines));
}

#define FIVE_BUILDS RIVALS "echo 700 50\n"

Test(tune, an_interruption_keeps_the_best_so_far_and_the_next_run_goes_on)
{
    /* The machine is half as fast when the default is made again. */
    const char *lines = FIVE_BUILDS "kill $(cat $T/pid); sleep 600\necho 1000 100\necho 650 100.5\n";
    cr_expect_eq(tune_until_killed(lines).status, 128 + 15);
    expect_result(".interrupted and .result.measured.size == 700");
    cr_expect_eq(tune_until_killed(lines).status, 0);
    expect_result("(.interrupted | not) and [.builds[].measured.size] == [1000, 900, 600, 800, 700, 650] and "
                  ".result.number == 6 and .builds[2].measured.cost == 104");
    shell_ok(TUNE "--pick 5 && cmp $T/out/{,builds/5/}inlinesim-plan.h");
}

Test(tune, builds_of_another_program_are_not_gone_on_from)
{
    const char *lines = FIVE_BUILDS "kill -9 $(cat $T/pid)\necho 1001 50\necho 901 99\necho 601 99\necho 801 "
                                    "99\necho 701 99\necho 651 99\n";
    cr_expect_eq(tune_until_killed(lines).status, 128 + 9);
    expect_contains(tune_until_killed(lines).err, "starts over");
    expect_result("[.builds[].measured.size] == [1001, 901, 601, 801, 701, 651]");
}
