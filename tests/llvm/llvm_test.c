/* Decisions against opt-19's. */
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

/* Fails unless opt inlines the same calls in the same order, and gives how many. */
static json_int_t expect_as_opt(const char *arguments, const char *options)
{
    const char *line =
        keep(g_strdup_printf("inlinesim verify %s --llvm='%s' --threshold 0", arguments, options));
    const json_t *result = shell_json("%s --format json", line);
    cr_expect(json_is_true(json_object_get(result, "same_order")), "%s\n%s", line, shell("%s", line).out);
    return json_integer_value(json_object_get(result, "compiler"));
}

Test(llvm, two_paths_to_one_leaf)
{
#define FINE_CUTOFF "-profile-summary-cutoff-hot=999990 "
    static const char all_hot[] = "quick in main 5/3000; leaf in main 95/3000; leaf in slow 95/3000; ";
    static const struct {
        const char *profile, *options, *want;
    } rows[] = {
        {"text", "-sample-profile-prioritized-inline=0", all_hot},
        {"md5", "-sample-profile-prioritized-inline=0", all_hot},
        {"nested", "-sample-profile-prioritized-inline=0", all_hot},
        {"text", "", "quick in main 5/45; "},
        {"nested", "-sample-profile-prioritized-inline", "quick in main 5/45; "},
        {"text", FINE_CUTOFF, all_hot},
        {"text", "-sample-profile-cold-inline-threshold=200",
         "quick in main 5/200; leaf in main 95/200; leaf in slow 95/200; "},
        {"text", FINE_CUTOFF "-sample-profile-inline-limit-min=0 -sample-profile-inline-growth-limit=1", ""},
        {"text", FINE_CUTOFF "-sample-profile-inline-limit-min=10 -sample-profile-inline-growth-limit=1",
         "leaf in slow 95/3000; leaf in quick 95/3000; "},
        {"text", "-profile-summary-hot-count=11 -profile-summary-cold-count=1",
         "quick in main 5/45; leaf in slow 95/3000; "},
    };
    shell_ok("cp tests/llvm/two_paths.prof $T/text && inlinesim import tests/llvm/two_paths.ll -o $T/facts "
             "&& cd $T && "
             "llvm-profdata-19 merge --sample --extbinary --use-md5 text -o md5 && "
             "llvm-profdata-19 merge --sample --text --convert-sample-profile-layout=nest text -o nested");
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const char *options =
            keep(g_strconcat("-sample-profile-inline-size -profile-sample-accurate ", rows[i].options, NULL));
        const char *got = shell_ok(
            "inlinesim run $T/%s --program $T/facts --llvm='%s' --format json | jq -j '.decisions[] | "
            "select(.inlined) | \"\\(.callee) in \\(.caller) \\(.cost)/\\(.threshold); \"'",
            rows[i].profile, options);
        cr_expect_str_eq(got, rows[i].want, "row %zu gave \"%s\"", i, got);
        expect_as_opt(
            keep(g_strdup_printf("$T/%s --program $T/facts --ir tests/llvm/two_paths.ll", rows[i].profile)),
            options);
    }
}

/* RANDOM_PROGRAMS=500 tries more. */
static void try_random_programs(bool nested)
{
    static const char *const settings[] = {
        "-sample-profile-prioritized-inline=0",
        "-sample-profile-prioritized-inline=1 -sample-profile-inline-size",
        "-sample-profile-prioritized-inline=1 -profile-summary-hot-count=4 "
        "-sample-profile-inline-limit-min=20 "
        "-sample-profile-inline-growth-limit=3 -sample-profile-hot-inline-threshold=200",
    };
    const char *wanted = g_getenv("RANDOM_PROGRAMS");
    json_int_t inlined = 0;
    unsigned count = wanted ? (unsigned)g_ascii_strtoull(wanted, NULL, 10) : 12;
    for (unsigned seed = 0; seed < count; seed++) {
        struct random_program program = random_program(seed, 4 + (seed % 9), nested);
        scratch_file("random.ll", program.ir);
        scratch_file("random.prof", program.profile);
        shell_ok("inlinesim import $T/random.ll -o $T/facts");
        for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
            inlined +=
                expect_as_opt(keep(g_strdup_printf(
                                  "$T/random.prof --program $T/facts --ir $T/random.ll --top %u", seed + 1)),
                              settings[i]);
    }
    cr_expect_gt(inlined, 5 * (json_int_t)count, "too few inlinings to show anything");
}

Test(llvm, random_context_sensitive_programs)
{
    try_random_programs(false);
}

Test(llvm, random_nested_programs)
{
    try_random_programs(true);
}

/* The quick part of bench/agreement. The shipped facts fit the IR of Debian 12's headers. Elsewhere the facts
 * are made anew, and the profiles are partly stale. */
static void try_dataset(const char *name, const char *compile)
{
    shell_ok("cd datasets/programs && %s -O2 -w -gline-tables-only -fdebug-info-for-profiling -fno-pie "
             "-fpseudo-probe-for-profiling -fno-unique-internal-linkage-names "
             "-fprofile-sample-use=../tiny/profile.prof -mllvm -print-before=sample-profile -mllvm "
             "-ir-dump-directory=$T/ir "
             "-c -emit-llvm -o /dev/null",
             compile);
    shell_ok("if grep -q '^12\\.' /etc/debian_version; then zcat datasets/%s/facts.json.gz >$T/facts; else "
             "inlinesim import $T/ir -o $T/facts; fi",
             name);
    static const char *const runs[][2] = {
        {"cs", "llvm"}, {"cs", "replay"}, {"cs", "llvm:growth-limit=2,limit-min=10"}, {"preinlined", "llvm"}};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        const json_t *result =
            shell_json("inlinesim verify datasets/%s/%s.afdo.gz --program $T/facts --ir $T/ir "
                       "--policy %s --threshold 99 --format json",
                       name, runs[i][0], runs[i][1]);
        cr_expect_gt(json_integer_value(json_object_get(result, "common")), 20);
    }
}

Test(llvm, stb_as_shipped_and_as_imported)
{
    skip_if_sanitized();
    try_dataset("stb", "clang-19 stb.c");
    shell_ok("inlinesim verify datasets/stb/cs.afdo.gz --program $T/ir --threshold 99");
}

Test(llvm, toml_as_shipped)
{
    skip_if_sanitized();
    try_dataset("toml", "clang++-19 toml.cpp");
}
