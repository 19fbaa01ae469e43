/* tune, with scripts that stand for a build and give the figures that each test needs. */
#include "sim/tune/correction.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>
#include <math.h>

#define TUNE "inlinesim tune " DATASET("stb") " --points 60 --out $T/out "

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

/* After the default, one build with this estimate and outcome, at this distance from it. */
static struct correction *after_one_build(struct error_model model, double estimate, double outcome,
                                          double distance)
{
    return correction_new(model, (double[]){0, estimate}, (double[]){0, outcome},
                          (double[]){0, distance, distance, 0}, 2);
}

Test(tune, a_correction_follows_builds_as_far_as_they_are_alike)
{
    struct correction *correction = after_one_build((struct error_model){1, .noise = 1e-6}, 0.2, 0.25, 0.01);
    struct belief same = correction_apply(correction, 0.2, (double[]){0.01, 0});
    struct belief halfway = correction_apply(correction, 0.1, (double[]){0.005, 0.005});
    struct belief other_way = correction_apply(correction, 0.3, (double[]){0.01, 0.02});
    correction_free(correction);
    cr_expect_float_eq(same.mean, 0.25, 1e-6);
    cr_expect_lt(same.deviation, 1e-4);
    /* A random walk that is pinned at both ends has a quarter of the whole variance in the middle. */
    cr_expect_float_eq(halfway.mean, 0.125, 1e-6);
    cr_expect_float_eq(halfway.deviation, 0.05, 1e-6);
    cr_expect_float_eq(other_way.mean, 0.3, 1e-6);
    cr_expect_float_eq(other_way.deviation, 0.1, 1e-6);
    cr_expect_float_eq(belief_chance_under(other_way, 0.4), 0.8413, 1e-4);
    cr_expect_float_eq(belief_gain_under(other_way, 0.3), 0.1 / sqrt(2 * G_PI), 1e-6);
}

Test(tune, a_correction_survives_a_covariance_that_has_no_factor)
{
    const struct error_model model = {.gains_kept = 1, .noise = 0.001};
    /* More noise mends the first distance, and the build still counts. Nothing mends the others. */
    const double distances[] = {-1e-5, -1e9, NAN};
    for (size_t i = 0; i < G_N_ELEMENTS(distances); i++) {
        struct correction *correction = after_one_build(model, 0.2, 0.25, distances[i]);
        struct belief belief = correction_apply(correction, 0.2, (double[]){0.0001, 0});
        correction_free(correction);
        cr_expect(i ? belief.mean == 0.2 : belief.mean > 0.2, "%zu: %g", i, belief.mean);
        cr_expect(isfinite(belief.deviation));
    }
}

Test(tune, a_correction_learns_the_scale_of_gains_and_of_losses_apart)
{
    const struct error_model model = {0.5, .gain_slope = 1, .loss_slope = 1, .noise = 1e-6};
    struct correction *correction = after_one_build(model, 0.1, 0.2, 0);
    cr_expect_float_eq(correction_apply(correction, 0.05, (double[]){0, 0}).mean, 0.1, 1e-6);
    cr_expect_float_eq(correction_apply(correction, 0.7, (double[]){0, 0}).mean, 0.7 + 0.15, 1e-6);
    cr_expect_float_eq(correction_apply(correction, -0.3, (double[]){0, 0}).mean, -0.15, 1e-6);
    correction_free(correction);

    /* A gain that turns out a loss does not turn losses into gains. */
    correction = after_one_build(model, -0.05, 0.05, 0);
    cr_expect_float_eq(correction_apply(correction, -0.1, (double[]){0, 0}).mean, 0.1, 1e-6);
    cr_expect_float_eq(correction_apply(correction, 0.6, (double[]){0, 0}).mean, 0.6, 1e-6);
    correction_free(correction);
}

Test(tune, without_builds_the_result_meets_the_goal_in_the_simulator)
{
    expect_contains(shell_ok(TUNE "--goal size --jobs 1 && cp -r $T/out $T/first"),
                    "profile-sample-accurate would");
    expect_result(".result.summary | .bloat_vs_default < 0 and .speedup_vs_default >= 1");
    shell_ok(TUNE "--goal size --jobs 3 && diff -r $T/first $T/out && ! grep accurate $T/out/clang.flags");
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
    shell_ok("cd $T/out; test ! -e plan.prof && grep -e -profile-sample-accurate=1 clang.flags && grep -e "
             "-inline-threshold=99 clang.flags");
    cr_expect_eq(shell(TUNE "--goal size --flags-only --policy cluster").status, 2);
}

Test(tune, the_measured_figures_decide)
{
    const char *lines = "echo 1000 50\necho 500 50.1\necho noise; printf ' 900\\t5e1\\r\\n\\n'\necho 950 40\n"
                        "echo 1001 30\necho 1000 45\necho 990 60\necho 2000 99\necho 1 1\n";
    expect_contains(shell_ok(TUNE "--goal size %s", scripted(lines)), "-10.0%");
    expect_result(
        ".result.measured.size == 900 and (.builds | length == 8 and .[0].default and .[2].chosen)");
    shell_ok("diff <(sed '1d; s|builds/3/||' $T/flags.3) <(sed 1d $T/out/clang.flags) && test $(wc -l "
             "<$T/runs) = 8 && rm $T/runs");
    shell_ok(TUNE "--goal speed --builds 6 %s", scripted(lines));
    expect_result(".result.measured.cost == 40");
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
                  ".builds[3].chosen and "
                  "([.builds[].summary] | unique | length == 5)");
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
        shell(TUNE "--goal size --timeout 5 %s",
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

Test(tune, an_interruption_keeps_the_best_so_far)
{
    struct output output =
        shell("$INLINESIM tune " DATASET(
                  "stb") " --points 60 --out $T/out --goal size %s & echo $! >$T/pid; wait $!",
              scripted("echo 1000 50\necho 800 50\nkill $(cat $T/pid); sleep 600\n"));
    cr_expect_eq(output.status, 128 + 15);
    expect_result(".result.measured.size == 800");
}
