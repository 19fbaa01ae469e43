/* Resampling a profile, and scoring a plan on another. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static const char *two_calls(const char *name, unsigned to_a, unsigned to_b)
{
    const char *facts = scratch_file(
        "facts.json", "{\"format\": \"inlinesim-facts\", \"version\": 1, \"modules\": [{\"functions\": ["
                      "{\"name\": \"top\", \"size\": 9, \"calls\": [{\"callee\": \"a\", \"offset\": 1},"
                      " {\"callee\": \"b\", \"offset\": 2}]}, {\"name\": \"a\", \"size\": 9},"
                      " {\"name\": \"b\", \"size\": 9}]}]}");
    const char *profile = scratch_file(
        name, keep(g_strdup_printf("[top]:1:1\n 1: %u a:%u\n 2: %u b:%u\n[top:1 @ a]:%u:%u\n 1: %u\n"
                                   "[top:2 @ b]:%u:%u\n 1: %u\n",
                                   to_a, to_a, to_b, to_b, to_a, to_a, to_a, to_b, to_b, to_b)));
    return keep(g_strdup_printf("%s --program %s", profile, facts));
}

static double number(const char *query)
{
    return g_ascii_strtod(shell_ok("jq '%s' $T/out.json", query), NULL);
}

#define REMOVED(field) number(".intervals[] | select(.figure == \"calls_removed\") | ." field)

Test(stability, a_count_varies_as_poisson_says)
{
    const char *inputs = two_calls("p.prof", 10000, 1);
    shell_ok("inlinesim stability %s --policy hottest:hot-count=100 --resamples 1000 --format json -j1 "
             ">$T/out.json",
             inputs);
    cr_expect_eq(REMOVED("value"), 10000);
    cr_expect_float_eq(REMOVED("mean"), 10000, 12);
    cr_expect_float_eq(REMOVED("deviation"), 100, 8);
    cr_expect_float_eq(REMOVED("low"), 10000 - 196, 30);
    cr_expect_float_eq(REMOVED("high"), 10000 + 196, 30);
    cr_expect_eq(number(".flips | length"), 0);
    shell_ok("inlinesim stability %s --policy hottest:hot-count=100 --resamples 1000 --clump 16 --format "
             "json -j1 >$T/out.json",
             inputs);
    cr_expect_float_eq(REMOVED("deviation"), 400, 32);
}

Test(stability, a_call_at_the_hot_count_flips_half_the_time)
{
    shell_ok("inlinesim stability %s --policy hottest:hot-count=400 --resamples 400 --format json -j1 "
             ">$T/out.json",
             two_calls("p.prof", 10000, 400));
    cr_expect_str_eq(shell_ok("jq -c '[.steady, (.flips[] | .context, .inlined)]' $T/out.json"),
                     "[1,\"top:2 @ b\",true]\n");
    cr_expect_float_eq(number(".flips[0].flipped"), 0.5, 0.08);
}

Test(stability, the_seed_alone_decides)
{
    const char *line = "inlinesim stability " DATASET("stb") " --resamples 4 --format json";
    const char *first = shell_ok("%s --jobs 1 | jq 'del(.seed)'", line);
    cr_expect_str_eq(first, shell_ok("%s --jobs 3 | jq 'del(.seed)'", line));
    cr_expect_str_neq(first, shell_ok("%s --seed 2 | jq 'del(.seed)'", line));
}

Test(stability, a_plan_for_one_workload_does_badly_on_another)
{
    two_calls("other.prof", 50, 950);
    const char *inputs = two_calls("p.prof", 900, 100);
    cr_expect_str_eq(
        shell_ok("inlinesim run %s --policy hottest:hot-count=500 --score-on $T/other.prof --format json"
                 " | jq -c '.scored | [.planned_share, .share, .calls_removed, .replanned]'",
                 inputs),
        "[0.9,0.05,50,950]\n");
    expect_contains(shell_ok("inlinesim compare %s --policy none --policy hottest:hot-count=500 "
                             "--score-on $T/other.prof --format csv",
                             inputs),
                    ",50,0.05,950,0.05263");
    struct output foreign = shell("inlinesim run %s --score-on datasets/tiny/profile.prof", inputs);
    cr_expect_eq(foreign.status, 1);
    expect_contains(foreign.err, "none of its samples match");
}

Test(stability, a_plan_scores_the_same_on_its_own_profile)
{
    cr_expect_str_eq(
        shell_ok("inlinesim run " DATASET("toml") " --score-on datasets/toml/cs.afdo.gz --format json"
                                                  " | jq -c '[.summary.promoted > 0, .scored.retained]'"),
        "[true,1]\n");
}

Test(stability, the_profile_to_score_on_is_loaded_as_the_first_is)
{
    /* Each call has a flow-sensitive discriminator, whose base is 0. */
    const char *inputs = two_calls("p.prof", 900, 100);
    scratch_file("other.prof",
                 "top:2000:1\n 1.256: 700 a:700\n 2.256: 300 b:300\na:700:700\n 1: 700\nb:300:300\n 1: 300\n"
                 "gone:9000:1\n 1: 9000\n");
    struct output output =
        shell("llvm-profdata-19 merge --sample --extbinary -profile-isfs $T/other.prof -o $T/other &&"
              "inlinesim run %s --policy hottest:hot-count=500 --score-on $T/other --format json | jq "
              ".scored.calls_removed",
              inputs);
    cr_expect_str_eq(output.out, "700\n", "%s%s", output.out, output.err);
    expect_contains(output.err, "/other are unmatched");
}
