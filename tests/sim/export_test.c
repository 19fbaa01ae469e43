/* export: the flags, the profile, and whether real LLVM follows them. */
#include "sim/export/export.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define CHAINS                                                                                               \
    "sed -nE \"s/.*'(.*)' inlined into '(.*)' to match.* at callsite (.*);.*/\\1 \\2 \\3/p\" | sort"

static const char *options_of(const char *arguments)
{
    return shell_ok("inlinesim export " TINY
                    " %s --out $T/out >/dev/null; sed '1d; /^-frandom-seed/d' $T/out/clang.flags | xargs",
                    arguments);
}

Test(export, flags_suffice_for_llvms_own_policies)
{
    cr_expect_str_eq(options_of(""), "\n");
    cr_expect_str_eq(options_of("--policy none"), "-mllvm -disable-sample-loader-inlining=1\n");
    cr_expect_str_eq(
        options_of("--policy replay:hot-percentile=99.9,gc-sections=1"),
        "-mllvm -profile-summary-cutoff-hot=999000 -mllvm -sample-profile-prioritized-inline=0\n");
    shell_ok("test ! -e $T/out/plan.prof && grep -x -- -Wl,-mllvm,-profile-summary-cutoff-hot=999000 "
             "$T/out/link.flags &&"
             "for f in $T/out/*.flags; do xargs -n 1 <$f | grep -Fx -- -fprofile-sample-use=$(realpath "
             "datasets/tiny/profile.prof) || exit; done");
}

Test(export, any_other_plan_pins_the_counts_and_drops_the_loaders_options)
{
    const char *expected =
        "-mllvm -profile-summary-hot-count=1000 -mllvm -profile-summary-cold-count=1 "
        "-mllvm -sample-profile-merge-inlinee=0 -mllvm -sample-profile-icp-relative-hotness=0 "
        "-mllvm -inline-threshold=75\n";
    cr_expect_str_eq(options_of("--policy hottest:growth-limit=3,inline-threshold=75"), expected);
    cr_expect_str_eq(options_of("--policy llvm:max-bloat=-50,inline-threshold=75"), expected);
}

Test(export, the_profile_nests_what_is_inlined_and_merges_the_rest)
{
    shell_ok("inlinesim export " TINY " --policy hottest:hot-count=100,max-depth=1 --out $T");
    cr_expect_str_eq(shell_ok("cat $T/plan.prof"), "loop:3001:1\n 1: 1\n 2: 1000\n 3: 1000\n 3: leaf:1000\n"
                                                   "  1: 1000\n  !Attributes: 2\n"
                                                   "main:12:1\n 1: 1 wrapper:1\n 2: 10 log:10\n 3: 1\n"
                                                   "log:10:10\n 1: 10\nwrapper:1:1\n 1: 1 loop:1\n");
}

Test(export, a_call_from_a_flat_profile_takes_its_share_of_the_callee)
{
    scratch_file("flat", "loop:900:1\n 3: 900 leaf:900\nleaf:3000:1000\n 1: 1000\n 2: 2000\n");
    shell_ok("inlinesim export $T/flat --program datasets/tiny/facts.json --policy hottest:hot-count=100 "
             "--out $T/out");
    cr_expect_str_eq(shell_ok("cat $T/out/plan.prof"),
                     "loop:3600:1\n 3: 900\n 3: leaf:2700\n  1: 900\n  2: 1800\n"
                     "  !Attributes: 2\nleaf:300:100\n 1: 100\n 2: 200\n");
}

static uint64_t samples_of(const struct profile *profile)
{
    uint64_t samples = 0;
    for (uint32_t c = 1; c < profile->context_count; c++)
        samples += profile_own_samples(profile, c);
    return samples;
}

Test(export, samples_are_conserved)
{
    for (unsigned seed = 1; seed <= 30; seed++) {
        struct random_program program = random_program(seed, 12, seed % 2);
        g_autoptr(Testbed) testbed = testbed_of(program.profile, program.functions);
        g_autoptr(Runner) runner = runner_new(testbed);
        run_spec(runner, "hottest");
        g_autoptr(Export) export = export_new(runner, false);
        /* Shares of a callee's counts are rounded, each by half a sample at most. */
        cr_expect_leq(fabs((double)samples_of(export->profile) - (double)samples_of(testbed->profile)),
                      export->profile->record_count, "seed %u", seed);
    }
}

/* The inlinings in one file and not in the other, less one for each row of that kind in unforced.csv. */
static const char *unlisted(const char *first, const char *second, const char *kind)
{
    return shell_ok("cd $T; comm -23 <(comm -23 %s %s | cut -d' ' -f1,2 | sort) "
                    "<(awk -F, '$1 == \"%s\" {print $3, $2}' out/unforced.csv | sort)",
                    first, second, kind);
}

Test(export, opt_departs_from_plans_for_random_programs_only_as_listed)
{
    size_t followed = 0;
    for (unsigned seed = 1; seed <= 12; seed++) {
        struct random_program program = random_program(seed, 10, seed % 2);
        shell_ok("rm -rf $T/*");
        scratch_file("p.prof", program.profile);
        scratch_file("p.ll", program.ir);
        shell_ok(
            "cd $T; inputs='p.prof --program p.ll --policy %s'; inlinesim export $inputs --out out || exit;"
            "inlinesim run $inputs --format remarks | " CHAINS " >planned;"
            "opt-19 -passes=sample-profile -sample-profile-file=out/plan.prof $(sed -n 's/^-mllvm //p' "
            "out/clang.flags)"
            "  -pass-remarks=sample-profile-inline -S p.ll 2>&1 >out.ll | " CHAINS " >made",
            seed % 3 ? "hottest" : "cluster");
        const char *missed = unlisted("planned", "made", "missed"),
                   *extra = unlisted("made", "planned", "extra");
        cr_expect(!*missed && !*extra, "seed %u missed:\n%sextra:\n%s", seed, missed, extra);
        followed += strlen(shell_ok("comm -12 $T/planned $T/made"));
    }
    cr_expect_gt(followed, 0);
}

#define MUTUAL_FACTS                                                                                         \
    "{'name': 'a', 'size': 9, 'calls': [{'callee': 'b', 'offset': 1}]},"                                     \
    "{'name': 'b', 'size': 9, 'calls': [{'callee': 'a', 'offset': 1}, {'callee': 'c', 'offset': 2}]},"       \
    "{'name': 'c', 'size': 9}"

static struct export *export_of(struct runner *runner, const char *const *inlined)
{
    struct setting setting = setting_default(&policy_hottest);
    struct error err;
    runner_start(runner, &setting);
    for (; *inlined; inlined++) /* "b2" is the second call of b. */
        plan_inline(runner->plan,
                    runner->plan->instances[**inlined - 'a'].first_site + (uint32_t)((*inlined)[1] - '1'),
                    BODY_ORIGINAL);
    cr_assert(runner_finish(runner, &err));
    return export_new(runner, false);
}

Test(export, a_cycle_is_ordered_for_the_plan_and_what_no_order_gives_is_listed)
{
    /* Left to itself, LLVM takes b first, as its call to a is the heavier. */
    g_autoptr(Testbed) testbed = testbed_of(
        "a:10:10\n 1: 10 b:10\nb:1000:500\n 1: 500 a:500\n 2: 500 c:500\nc:500:500\n 1: 500\n", MUTUAL_FACTS);
    g_autoptr(Runner) runner = runner_new(testbed);
    g_autoptr(Export) ordered = export_of(runner, (const char *[]){"a1", "b2", NULL});
    cr_expect_eq(ordered->departures->len, 0);
    g_autoptr(Export) mutual = export_of(runner, (const char *[]){"a1", "b1", NULL});
    cr_assert_eq(mutual->departures->len, 1);
    cr_expect_eq(mutual->extra, 1);
}

Test(export, clang_promotes_and_inlines_as_planned_from_a_folder_with_an_odd_name)
{
    scratch_file("p.c", "volatile int sink;\n"
                        "void leaf(void) { sink++; }\n"
                        "void (*volatile pointer)(void) = leaf;\n"
                        "int main(void) {\n  pointer();\n  if (sink > 9) leaf();\n}\n");
    scratch_file("p.prof", "[main]:2000:1\n 1: 900 leaf:900\n 2: 5 leaf:5\n[main:1 @ leaf]:900:900\n 0: "
                           "900\n[main:2 @ leaf]:5:5\n 0: 5\n");
    const char *made = shell_ok(
        "cd $T; gzip -k p.prof; cc='clang-19 -O2 -gline-tables-only -c p.c'; out=\"it's #a (dir)\";"
        "$cc -fprofile-sample-use=p.prof -mllvm -print-before=sample-profile -mllvm -ir-dump-directory=dump "
        "&&"
        "inlinesim export p.prof.gz --program dump --out plain >/dev/null && $cc @plain/clang.flags &&"
        "inlinesim export p.prof --program dump --policy hottest:hot-count=100 --replay --out \"$out\" "
        ">/dev/null &&"
        "$cc \"@$out/clang.flags\" -Rpass=sample-profile-inline 2>&1 | " CHAINS
        " && cat \"$out/plan.replay\" | " CHAINS);
    cr_expect_str_eq(made, "leaf main main:1:3\nleaf main main:1:3\n");
}

Test(export, a_call_without_a_probe_is_listed_as_missed)
{
    g_autoptr(Testbed) testbed = testbed_of("a:10:10\n 1: 10\n !CFGChecksum: 1\n", MUTUAL_FACTS);
    g_autoptr(Runner) runner = runner_new(testbed);
    testbed->program->functions[0].calls[0].place.stray = true;
    g_autoptr(Export) export = export_of(runner, (const char *[]){"a1", NULL});
    cr_assert_eq(export->missed, 1);
    expect_contains(export->departures->at[0].cause, "no probe");
}

Test(export, the_input_is_never_replaced)
{
    struct output output = shell("cp datasets/tiny/profile.prof $T/plan.prof; inlinesim export $T/plan.prof "
                                 "--policy hottest --out $T");
    cr_expect_eq(output.status, 1);
    expect_contains(output.err, "this is the input");
    shell_ok("cmp datasets/tiny/profile.prof $T/plan.prof && test ! -e $T/clang.flags");
}
