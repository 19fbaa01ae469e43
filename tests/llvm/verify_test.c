/* verify and calibrate. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define TWO_PATHS "tests/llvm/two_paths.prof --program tests/llvm/two_paths.ll"
#define OPT                                                                                                  \
    "opt-19 tests/llvm/two_paths.ll -passes=sample-profile -sample-profile-file=tests/llvm/two_paths.prof "  \
    "-disable-output "

Test(verify, text_and_yaml_remarks_give_the_same_and_a_missing_option_is_found_out)
{
    shell_ok(OPT "-profile-summary-hot-count=10 -profile-summary-cold-count=1 "
                 "-pass-remarks=sample-profile-inline -pass-remarks-output=$T/yaml 2>$T/text && "
                 "sed 's/$/\\r/' $T/text >$T/crlf && sed '1i # from the nightly build' $T/yaml >$T/noted");
    static const char *const files[] = {"text", "yaml", "crlf", "noted"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        expect_contains(
            shell_ok("inlinesim verify " TWO_PATHS " --remarks $T/%s --set hot-count=10", files[i]),
            "agreement 100.00%: the compiler inlined 3 calls");
        /* One of three is found: 2 * 1 / (3 + 1). */
        struct output got = shell("inlinesim verify " TWO_PATHS " --remarks $T/%s", files[i]);
        cr_expect_eq(got.status, 1);
        expect_contains(got.out, "agreement 50.00%");
        expect_contains(
            got.out, "at: quick:1:11 @ main:3:10\n  likely cause: the compiler's threshold was 3000, not 45");
    }
    shell_ok("inlinesim verify " TWO_PATHS " --remarks $T/text --threshold 50");
}

Test(verify, remarks_that_are_missing_or_cut_are_no_agreement)
{
    struct output got = shell("inlinesim verify " TINY " --remarks <(echo 'make: all done')");
    cr_expect_eq(got.status, 1);
    expect_contains(got.out, "-Rpass=inline");
    got = shell(
        "inlinesim verify " TINY
        " --remarks <(echo; echo \"a.c:1:1: remark: 'f' inlined into 'g' to match profiling context wi\")");
    cr_expect(got.status == 1 && !*got.out);
    expect_contains(got.err, ":2: this remark is cut short");
    cr_expect_eq(shell("inlinesim verify " TINY " --policy hottest").status, 2);
    expect_contains(shell("inlinesim verify " TINY).err, "opt needs IR");
}

Test(verify, only_a_threshold_that_is_given_counts_the_link)
{
    static const char inputs[] = "datasets/mawk/cs.afdo.gz --program datasets/mawk/O3-facts.json.gz";
    shell_ok("inlinesim run %s --format remarks >$T/log", inputs);
    shell_ok("inlinesim verify %s --remarks $T/log --set import-limit=0", inputs);
    cr_expect_eq(
        shell("inlinesim verify %s --remarks $T/log --set import-limit=0 --threshold 95", inputs).status, 1);
}

Test(verify, a_divergence_at_the_link_is_explained_by_the_link)
{
    static const char inputs[] = "datasets/mawk/cs.afdo.gz --program datasets/mawk/O3-facts.json.gz";
    shell_ok("inlinesim run %s --format remarks >$T/log", inputs);
    /* The compile step has refused the same calls, for want of a definition. */
    const char *causes = shell_ok("inlinesim verify %s --remarks $T/log --set import-limit=0 --format json | "
                                  "jq -r '.divergences[].cause'",
                                  inputs);
    expect_contains(causes, "import");
    cr_expect(!strstr(causes, "not defined in this module"), "%s", causes);
}

static double text_bytes(const char *arguments)
{
    return g_ascii_strtod(
        shell_ok("inlinesim run " DATASET("stb") " %s --format json | jq .summary.text_bytes", arguments),
        NULL);
}

Test(calibrate, one_build_sets_the_scale_and_more_set_the_slope)
{
    double usual = text_bytes(""), wide = text_bytes("--set hot-percentile=99.99");
    shell_ok("inlinesim calibrate " DATASET("stb") " --measured 300000 -o $T/one");
    cr_expect_float_eq(text_bytes("--calibration $T/one"), 300000, 1);
    cr_expect_float_eq(text_bytes("--calibration $T/one --set hot-percentile=99.99") / 300000, wide / usual,
                       1e-4);

    /* A second build that grew twice as much as was estimated. */
    const json_t *report =
        shell_json("inlinesim calibrate " DATASET(
                       "stb") " --policy llvm --measured 300000 --policy llvm:hot-percentile=99.99 "
                              "--measured %.0f -o $T/two --format json",
                   300000 * (wide / usual) * (wide / usual));
    cr_expect_gt(text_bytes("--calibration $T/two --set hot-percentile=99.99") /
                     text_bytes("--calibration $T/two"),
                 1.05 * wide / usual);
    const json_t *second = json_array_get(json_object_get(report, "builds"), 1);
    cr_expect_float_eq(json_number_value(json_object_get(second, "error_left_out")), (usual / wide) - 1,
                       1e-4);
}

/* Its gain for time is 2, and that for instructions 0.5. Earlier versions have one gain for both. */
Test(calibrate, time_and_instructions_each_have_a_gain)
{
    static const char changes[] = "for p in llvm none; do inlinesim run " DATASET(
        "stb") " --policy $p %s --format json; done | jq -s '%s | log'";
    static const char *const figures[] = {".[1].summary.speedup_vs_default",
                                          ".[1].summary.instructions / .[0].summary.instructions"};
    static const struct {
        const char *option;
        double gains[2];
    } files[] = {{"--calibration tests/samples/calibration-v3.json", {2, 0.5}},
                 {"--calibration tests/samples/calibration-v1.json", {0.9, 0.9}}};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        double plain = g_ascii_strtod(shell_ok(changes, "--set cleanup=0", figures[i]), NULL);
        for (size_t f = 0; f < G_N_ELEMENTS(files); f++) {
            const char *options = keep(g_strconcat("--set cleanup=0 ", files[f].option, NULL));
            cr_expect_float_eq(g_ascii_strtod(shell_ok(changes, options, figures[i]), NULL) / plain,
                               files[f].gains[i], 1e-4);
        }
    }
}

Test(calibrate, a_binary_gives_its_own_size_and_version_1_opens)
{
    shell_ok("inlinesim calibrate " DATASET("stb") " --measured /bin/bash,12.5 -o $T/c");
    cr_expect_float_eq(text_bytes("--calibration $T/c"),
                       g_ascii_strtod(shell_ok("size -A /bin/bash | awk '/^\\.text/ {print $2}'"), NULL), 1);
    cr_expect_float_eq(text_bytes("--calibration tests/samples/calibration-v1.json"), 147000, 1);
    expect_contains(shell("inlinesim calibrate " TINY " --measured 404,000 -o $T/c").err, "without commas");
}
