/* What a report or `explain` tells its reader must be so. tests/report/claims.py has the page's own part. */
#include "sim/analysis/attribution.h"
#include "tests/record/commands.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define SMALL_GRID " --vary hot-percentile=99 --vary hot-callsite-threshold=3000"

/* The recipe of the first setting, as its flags and then its advice. */
static const char *recipe_of(const char *arguments)
{
    return shell_ok("inlinesim report %s" SMALL_GRID PAGE_DATA " | jq -r '.points[0] | .flags, .advice'",
                    arguments);
}

/* Compiles and links apart, as a build system does, and in a folder of its own. */
static const char *digest_of_build(const char *compile, const char *link)
{
    return shell_ok(IN_PROJECT
                    "mkdir -p objects && cd objects && for file in ../main.c ../lib/*.c; do "
                    "clang-19 -Werror -O2 -flto=thin %s -c $file || exit; done && "
                    "clang-19 -O2 -flto=thin -fuse-ld=lld %s *.o -o main && strip main && cksum <main",
                    compile, link);
}

Test(report_claims, copied_thinlto_flags_build_what_export_does)
{
    /* Only the link reads this limit, and without imports nothing is inlined across files. */
    const char *setting = "study --policy none:import-limit=0";
    shell_ok(COPY_PROJECT " && " IN_PROJECT "CFLAGS='-O2 -flto=thin -fpseudo-probe-for-profiling' "
                          "LDFLAGS=-fuse-ld=lld " QUICK_RECORD " && inlinesim export %s --out plan",
             setting);
    const char *copied = shell_ok(
        IN_PROJECT "inlinesim report %s" SMALL_GRID PAGE_DATA " | jq -j '.points[0].flags'", setting);
    const char *exported = "--config=../plan/inlinesim-compile.cfg";
    const char *wanted = digest_of_build(exported, "--config=../plan/inlinesim-link.cfg");
    cr_expect_str_eq(digest_of_build(copied, copied), wanted, "%s", copied);
    cr_expect_str_neq(digest_of_build(copied, ""), wanted);
}

Test(report_claims, what_flags_cannot_say_is_exported)
{
    const char *vetoes =
        keep(g_strconcat(TINY " --set vetoes=", scratch_file("calls.txt", "# none\n"), NULL));
    const char *const settings[] = {TINY " --policy cluster", vetoes, "datasets/pages"};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        cr_expect(g_str_has_prefix(recipe_of(settings[i]), "inlinesim export "), "%s", settings[i]);
    cr_expect_str_eq(recipe_of(TINY " --set cleanup=0"), "\nNo real build has cleanup=0.\n");
}

/* The tiny program's arguments, after jq has changed its module. */
static const char *tiny_with(const char *fields)
{
    return shell_ok("jq '.version = 3 | .modules[0] += {%s}' datasets/tiny/facts.json >$T/facts.json && "
                    "printf %%s \"datasets/tiny/profile.prof --program $T/facts.json\"",
                    fields);
}

Test(report_claims, a_recipe_is_for_the_users_build_or_says_that_it_is_not)
{
    cr_expect(!strstr(recipe_of(TINY " --set opt-level=Os"), "another kind"));
    const char *inputs = tiny_with("opt_level: \"O3\", link_level: \"O3\", stage: \"thin-prelink\"");
    expect_contains(recipe_of(keep(g_strconcat(inputs, " --set opt-level=Os", NULL))), "put -Os after");
    expect_contains(recipe_of(keep(g_strconcat(inputs, " --set link-opt-level=O2", NULL))),
                    "put -Wl,--lto-O2 after");
}

Test(report_claims, a_setting_that_the_build_overrides_has_no_flags_and_is_not_picked)
{
    const char *facts =
        shell_ok("gzip -dc datasets/rapidxml/facts.json.gz | jq '.version = 3 | .modules[0].options = "
                 "\"-inline-threshold=300\"' >$T/facts.json && printf %%s $T/facts.json");
    cr_expect_str_eq(
        shell_ok("inlinesim report datasets/rapidxml/cs.afdo.gz --program %s" SMALL_GRID PAGE_DATA
                 " | jq -c '[.points[.picks.size].can_confirm], "
                 "([.points[] | select(.series == \"thrifty\") | [.flags, .can_confirm]] | unique[])'",
                 facts),
        "[true]\n[\"\",false]\n");
}

Test(report_claims, nothing_is_recommended_without_facts)
{
    cr_expect_str_eq(shell_ok("inlinesim report datasets/rapidxml/cs.afdo.gz" SMALL_GRID PAGE_DATA
                              " | jq -c '[.picks[], any(.points[]; .bloat_vs_default < -0.01)]'"),
                     "[null,null,true]\n");
    expect_contains(shell_ok("inlinesim sweep datasets/tiny/profile.prof" SMALL_GRID),
                    "Points: 1. Their sizes are guesses");
    const char *tune = "inlinesim tune datasets/tiny/profile.prof --goal size --points 10 --out $T/tuned";
    struct output refusal = shell("%s", tune);
    cr_expect_eq(refusal.status, 1);
    expect_contains(refusal.err, "sizes are guesses");
    cr_expect_not(g_file_test(scratch_path("tuned"), G_FILE_TEST_EXISTS));
    shell_ok("%s --builds 2 --confirm 'echo 1 1'", tune);
}

static void expect_real_sizes(struct testbed *testbed)
{
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "replay");
    g_autofree struct callee_share *shares = callee_shares(runner);
    double bodies = 0, own = 0;
    for (uint32_t f = 0; f < testbed->program->function_count; f++) {
        cr_assert_geq(round(runner_function_bytes(runner, f)), runner->pipeline->functions[f].linked);
        cr_assert_geq(shares[f].text_bytes, 0);
        bodies += runner_function_bytes(runner, f);
        own += shares[f].text_bytes;
    }
    cr_expect_float_eq(bodies, runner->totals.text_bytes, 1);
    cr_expect_float_eq(own, runner->totals.text_bytes, 1);
}

Test(report_claims, no_size_is_negative_and_all_add_up)
{
    g_autoptr(Testbed) known = testbed_of_dataset("msgpack");
    expect_real_sizes(known);
    g_autoptr(Testbed) guessed = testbed_of(
        shell_ok("inlinesim convert datasets/json/cs.afdo.gz -o $T/p.prof >&2 && cat $T/p.prof"), NULL);
    expect_real_sizes(guessed);
}

Test(report_claims, a_flip_overrules_the_spec_that_was_given)
{
    const char *explain = "inlinesim explain " TINY " leaf --policy ";
    expect_contains(shell_ok("%s llvm:cold-threshold=50", explain),
                    "--policy llvm:cold-threshold=76 (cold-threshold is now 50): the policy inlines it");
    expect_contains(shell_ok("%s llvm:cold-threshold=76", explain), "policy     inlined (cheap)");
}

#define EXPLAIN_CMARK "inlinesim explain datasets/cmark --program datasets/cmark/O3-facts.json.gz "

Test(report_claims, explain_tells_the_link_from_the_policy_and_one_count_from_another)
{
    const char *flips = shell_ok(EXPLAIN_CMARK "'^cmark_consolidate_text_nodes:6 @ cmark_iter_next' --top 1");
    expect_contains(flips, "to make the policy leave it");
    expect_contains(flips, "the sample loader takes it at the link");
    cr_expect(!strstr(flips, "): the policy inlines it"), "%s", flips);
    expect_contains(shell_ok(EXPLAIN_CMARK "'*' --only refused --top 100 --no-flip"), "its count here is ");
}
