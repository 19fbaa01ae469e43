/* Profiles that are older than the source, flow-sensitive or hashed, and the rules of each release. */
#include "callgraph/graph/sequence.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define FLAGS                                                                                                \
    " -O2 -w -gline-tables-only -fprofile-sample-use=p -Rpass=inline -mllvm -print-before=sample-profile "   \
    "-mllvm -ir-dump-directory=ir "
#define ALL_HOT "-profile-summary-hot-count=1"
#define PROBES " -fpseudo-probe-for-profiling -fno-unique-internal-linkage-names "

/* Builds a.c or a.cpp, requires full agreement of the loader, and gives what it inlined as "callee>caller".
 */
static const char *inlined_by(int release, const char *flags, const char *options)
{
    return shell_ok("cd $T && rm -rf ir && clang-%d" FLAGS
                    "%s -c a.c* 2>log && inlinesim import ir -o facts && "
                    "{ inlinesim verify p --program facts --remarks log --llvm='%s' --format json; true; } | "
                    "jq -e '.agreement == 1' >/dev/null && "
                    "sed -nE \"s/.*'(.*)' inlined into '(.*)' to match.*/\\1>\\2/p\" log | sort | xargs",
                    release, flags, options);
}

static bool same_letter(uint32_t left, uint32_t right, void *data)
{
    const char **texts = data;
    return texts[0][left] == texts[1][right];
}

static uint32_t longest_by_table(const char *a, const char *b)
{
    uint32_t table[16][16] = {0};
    for (size_t i = 1; i <= strlen(a); i++)
        for (size_t k = 1; k <= strlen(b); k++)
            table[i][k] =
                a[i - 1] == b[k - 1] ? table[i - 1][k - 1] + 1 : MAX(table[i - 1][k], table[i][k - 1]);
    return table[strlen(a)][strlen(b)];
}

Test(stale, the_common_sequence_is_a_longest_one)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 500; round++) {
        char a[16] = "", b[16] = "";
        for (int i = g_rand_int_range(random, 0, 15); i-- > 0;)
            a[i] = (char)g_rand_int_range(random, 'a', 'e');
        for (int i = g_rand_int_range(random, 0, 15); i-- > 0;)
            b[i] = (char)g_rand_int_range(random, 'a', 'e');
        g_autofree uint32_t *partners =
            sequence_match((uint32_t)strlen(a), (uint32_t)strlen(b), same_letter, (const char *[]){a, b});
        uint32_t common = 0, next = 0;
        for (size_t i = 0; a[i]; i++) {
            if (partners[i] == NONE)
                continue;
            cr_assert(partners[i] >= next && b[partners[i]] == a[i], "%s %s", a, b);
            next = partners[i] + 1;
            common++;
        }
        cr_assert_eq(common, longest_by_table(a, b), "%s %s", a, b);
    }
}

/* Callees repeat, so many sequences are equally long, and the remarks show which one LLVM took. */
Test(stale, random_edits_are_matched_as_clang_matches_them)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GString) source = g_string_new("void out(int);\n");
    g_autoptr(GString) profile = g_string_new(NULL);
    for (int callee = 0; callee < 4; callee++)
        g_string_append_printf(source, "void c%d(void) { out(%d); }\n", callee, callee);
    for (int caller = 0; caller < 40; caller++) {
        g_string_append_printf(source, "void f%d(void) {\n", caller);
        g_string_append_printf(profile, "f%d:90000:100\n 0: 100\n", caller);
        for (int line = 1; line < 12; line++) {
            int now = g_rand_int_range(random, 0, 6), then = g_rand_int_range(random, 0, 6);
            g_string_append_printf(source, now < 4 ? "c%d();\n" : "/* %d */\n", now);
            if (then < 4)
                g_string_append_printf(profile, " %d: c%d:1000\n  0: 100\n", line, then);
        }
        g_string_append(source, "}\n");
    }
    scratch_file("a.c", source->str);
    scratch_file("p", profile->str);
    size_t plain = strlen(inlined_by(19, "", ""));
    cr_expect_gt(strlen(inlined_by(19, "-mllvm -salvage-stale-profile", "-salvage-stale-profile")),
                 2 * plain);
}

static const char moved_source[] = "void out(int);\n"
                                   "void one(void) { out(1); }\n"
                                   "void two(void) { out(2); one(); }\n"
                                   "void top(int i) { if (i) out(0); one(); two(); }\n";

Test(stale, probes_are_matched_anew_in_a_nested_profile_but_not_in_contexts)
{
    scratch_file("a.c", moved_source);
    scratch_file("p",
                 "top:900:100\n 1: 100\n 2: one:100\n  1: 100\n  !CFGChecksum: 7\n"
                 " 3: two:200\n  1: 100\n  2: one:100\n   1: 100\n   !CFGChecksum: 7\n  !CFGChecksum: 7\n"
                 " 9: 50 gone:50\n !CFGChecksum: 7\n");
    cr_expect_str_eq(inlined_by(19, PROBES, ""), "one>top one>top two>top\n");
    /* Three of the four sites are found, with 300 of the 350 calls. */
    expect_contains(
        shell_ok("inlinesim show $T/p --program $T/facts"),
        "4 call sites are no longer in their place; salvaging finds 3 again, with 85.7% of their calls");
    cr_expect_str_eq(inlined_by(19, PROBES "-mllvm -salvage-stale-profile=0", "-salvage-stale-profile=0"),
                     "\n");

    scratch_file("p", "[top]:900:100\n 1: 100\n 2: 100 one:100\n !CFGChecksum: 7\n"
                      "[top:2 @ one]:100:100\n 1: 100\n !CFGChecksum: 7\n");
    cr_expect_str_eq(inlined_by(22, PROBES, ""), "\n");
}

#define OLD_BODY(indent)                                                                                     \
    indent " 1: 100\n" indent " 2: 100 a:100\n" indent " 3: 100 b:100\n" indent " 4: 100\n" indent           \
           " 5: leaf:100\n" indent "  1: 100\n" indent "  !CFGChecksum: 7\n" indent " !CFGChecksum: 7\n"

Test(stale, a_renamed_function_gets_its_profile_by_the_defaults_of_each_release)
{
    scratch_file("a.c", "void a(void), b(void);\n"
                        "void leaf(void) { a(); }\n"
                        "void fresh(int i) { if (i & 1) a(); if (i & 2) b(); leaf(); }\n"
                        "void top(int i) { fresh(i); }\n");
    scratch_file("p", "top:900:100\n 1: 100\n 2: old:500\n" OLD_BODY(" ") " !CFGChecksum: 7\n");
    cr_expect_str_eq(inlined_by(19, PROBES "-mllvm " ALL_HOT, ALL_HOT), "\n");
    cr_expect_str_eq(inlined_by(19, PROBES "-mllvm -salvage-unused-profile -mllvm " ALL_HOT,
                                "-salvage-unused-profile " ALL_HOT),
                     "fresh>top\n");
    cr_expect_str_eq(inlined_by(22, PROBES "-mllvm " ALL_HOT, ALL_HOT), "fresh>top\n");
    expect_contains(shell_ok("inlinesim show $T/p --program $T/facts"), "1 renamed functions get");
}

Test(stale, llvm_22_knows_a_function_whose_parameters_changed)
{
    scratch_file("a.cpp", "void a();\nvoid step(long) { a(); }\nvoid top() { step(1); }\n");
    scratch_file(
        "p", "_Z3topv:900:100\n 1: 100\n 2: _Z4stepi:500\n  1: 100\n  !CFGChecksum: 7\n !CFGChecksum: 7\n");
    cr_expect_str_eq(inlined_by(22, PROBES, ""), "_Z4stepl>_Z3topv\n");
}

Test(stale, a_profile_that_clang_rejects_gets_a_warning)
{
    for (int count = 49; count <= 50; count++) {
        struct output real = shell(
            "cd $T && rm -rf ir && for i in $(seq %d); do echo \"void f$i(void) {}\" >&3; "
            "printf 'f%%d:100:100\\n 1: 100\\n !CFGChecksum: 7\\n' $i; done >p 3>a.c && clang-19" FLAGS PROBES
            "-c a.c",
            count);
        cr_expect_eq(real.status, count == 50);
        cr_expect_eq(strstr(shell("inlinesim run $T/p --program $T/ir").err, "LLVM refuses to compile a.c") !=
                         NULL,
                     count == 50);
    }
}

Test(stale, flow_sensitive_discriminators_need_their_flag_in_both)
{
    scratch_file("a.c", moved_source);
    scratch_file("p", "top:9000:100\n 0: 100\n 0.2: one:1000\n  0: 100\n 0.259: two:1000\n  0: 100\n  0.1: "
                      "one:500\n   0: 100\n");
    cr_expect_str_eq(inlined_by(19, "-mllvm -enable-fs-discriminator -mllvm -profile-isfs", "-profile-isfs"),
                     "one>top one>top two>top\n");
    cr_expect_str_eq(inlined_by(19, "-mllvm -profile-isfs", "-profile-isfs"), "one>top two>top\n");
    expect_contains(shell("inlinesim run $T/p --program $T/facts --llvm=-profile-isfs").err,
                    "-enable-fs-discriminator");
}

Test(stale, llvm_knows_inlined_code_by_its_name_in_the_debug_information)
{
    scratch_file("a.cpp",
                 "void out();\nvoid low() { out(); }\nvoid mid() { low(); }\nvoid top() { mid(); }\n");
    scratch_file("p", "_Z3topv:9000:100\n 0: _Z3midv:2000\n  0: _Z3lowv:1000\n   0: 100\n");
    cr_expect_str_eq(inlined_by(19, "", ""), "_Z3midv>_Z3topv\n");
    cr_expect_str_eq(inlined_by(19, "-fdebug-info-for-profiling", ""), "_Z3lowv>_Z3topv _Z3midv>_Z3topv\n");
}

Test(stale, names_in_decimal_are_hashes)
{
    shell_ok(
        "inlinesim convert datasets/tiny/profile.prof --to extbinary --md5 -o $T/hashed && "
        "inlinesim convert $T/hashed --to text -o $T/decimal && grep -q '^.15822663052811949562' $T/decimal");
    struct output got = shell("inlinesim run $T/decimal --program datasets/tiny/facts.json --format remarks");
    cr_expect_str_eq(got.out, shell_ok("inlinesim run " TINY " --format remarks"));
    expect_contains(got.err, "MD5 hashes");
    scratch_file("nested", "15822663052811949562:100:1\n 1: 6699318081062747564:50\n  1: 50\n");
    cr_expect_str_eq(shell_ok("inlinesim show $T/nested --format json | jq -c '[.layout, .unknown_names]'"),
                     "[\"nested\",2]\n");
}

Test(release, the_ir_picks_the_importer_the_rules_and_opt)
{
    scratch_file("a.c",
                 "void out(int *);\nvoid leaf(int *p) { *p = 1; out(p); }\nvoid top(int *p) { leaf(p); }\n");
    scratch_file("p", "top:9000:100\n 0: leaf:1000\n  0: 100\n");
    cr_expect_str_eq(inlined_by(22, "-fsanitize=type", ""), "leaf>top\n");
    cr_expect_str_eq(shell_ok("inlinesim import $T/facts -o - | jq -c '.modules[] | [.llvm, .priced_by]'"),
                     "[22,22]\n");
    shell_ok("inlinesim verify $T/p --program $T/ir --threshold 100");
    /* The only count is hot, and from 22 on it is not cold too. */
    static const char cold[] = "inlinesim show $T/p --program $T/facts %s --format json | jq .cold_count";
    cr_expect_str_eq(shell_ok(cold, ""), "99\n");
    cr_expect_str_eq(shell_ok(cold, "--llvm-version 19"), "100\n");
    const char *warnings = shell("inlinesim run $T/p --program $T/facts --llvm-version 40").err;
    expect_contains(warnings, "gets those of 23");
    expect_contains(warnings, "install the shared libLLVM of 40");

    inlined_by(19, "", "");
    cr_expect_str_eq(
        shell_ok("inlinesim import $T/ir --llvm-version 22 -o - | jq -c '.modules[] | [.llvm, .priced_by]'"),
        "[19,22]\n");
}

Test(release, the_level_is_read_from_the_dumps_of_each_release)
{
    scratch_file("a.c", "int one(int x) { return x; }\nint two(int x) { return 2 * x; }\n");
    scratch_file("p", "one:100:1\n 0: 100\n");
    cr_expect_str_eq(shell_ok("cd $T && for cc in clang-19 clang-22; do for lto in -fno-lto -flto=thin; do "
                              "for level in 2 3; do rm -rf ir && "
                              "$cc -O$level $lto -gline-tables-only -fprofile-sample-use=p -c a.c -mllvm "
                              "-print-before=sample-profile "
                              "-mllvm -ir-dump-directory=ir 2>log && inlinesim import ir -o - | jq -j "
                              "'.modules[0].opt_level'; done; done; done"),
                     "O2O3O2O3O2O3O2O3");
}
