/* `convert` and the trimming parameters, against llvm-profdata-19 and on paper. */
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>
#include <unistd.h>

#define SAMPLES "tests/samples/profiles/"
#define TOOLS                                                                                                \
    "set -e; cd $T; llvm() { llvm-profdata-19 merge --sample \"$@\"; }; "                                    \
    "summary() { llvm-profdata-19 show --sample --detailed-summary --function=none $1 | "                    \
    "sed -nE 's/^Total count: //p; s/^([0-9]+) blocks.*>= ([0-9]+) .*/\\1 \\2/p'; }; "                       \
    "ours() { inlinesim show $1 --format json | jq -r '.total_count, (.percentiles[] | \"\\(.counts) "       \
    "\\(.min_count)\")'; }; "

static void write_random(unsigned seed, bool nested)
{
    unlink(scratch_path("p"));
    scratch_file("p", random_program(seed, 12, nested).profile);
}

/* Each tool reads what the other wrote of $T/p, with the same contents and summary. */
static void expect_both_ways(const char *their_options, const char *our_options)
{
    shell_ok(TOOLS "llvm p %s -o theirs; inlinesim convert p %s -o ours; llvm theirs --text -o expected; "
                   "inlinesim convert theirs | cmp - expected; llvm ours --text -o - | cmp - expected; "
                   "summary theirs > expected; test -s expected; ours theirs | cmp - expected; summary ours "
                   "| cmp - expected",
             their_options, our_options);
}

static void expect_same_rewrite(const char *their_options, const char *our_options)
{
    shell_ok(TOOLS "llvm p %s --text -o expected; inlinesim convert p %s | diff - expected >&2",
             their_options, our_options);
}

Test(profile_convert, random_profiles_in_every_encoding)
{
    for (unsigned seed = 1; seed <= 4; seed++) {
        write_random(seed, seed % 2);
        expect_both_ways("--text", "--to text");
        expect_both_ways("--extbinary", "--to extbinary");
        expect_both_ways("--extbinary --use-md5 --compress-all-sections", "--to extbinary --md5 --compress");
        if (seed % 2)
            expect_both_ways("--binary", "--to extbinary");
    }
}

Test(profile_convert, the_datasets)
{
    g_auto(GStrv) files = g_strsplit(
        shell_ok("ls datasets/*/*.afdo.gz datasets/*/*.prof.gz | grep -vF \"$(datasets/list large)\""), "\n",
        -1);
    cr_assert_geq(g_strv_length(files), 12);
    for (char **file = files; **file; file++) {
        shell_ok("gzip -dc %s > $T/p", *file);
        expect_both_ways("--extbinary", "--to extbinary --compress");
    }
}

Test(profile_convert, rewrites_are_those_of_llvm)
{
    for (unsigned seed = 0; seed <= 3; seed++) {
        if (seed)
            write_random(seed, seed == 1);
        else
            shell_ok("gzip -dc datasets/stb/cs.afdo.gz | inlinesim convert - | grep -v '!Attributes' > $T/p");
        expect_same_rewrite("--weighted-input=3,p", "--weighted 3,p");
        expect_same_rewrite("--convert-sample-profile-layout=flat", "--layout flat");
        if (seed == 1)
            continue;
        expect_same_rewrite("--convert-sample-profile-layout=nest", "--layout nested");
        expect_same_rewrite("--sample-merge-cold-context --profile-summary-cold-count=300",
                            "--merge-cold-contexts --cold-context-count 300");
        expect_same_rewrite(
            "--sample-merge-cold-context --sample-trim-cold-context --sample-frame-depth-for-cold-context=2 "
            "--profile-summary-cold-count=300",
            "--merge-cold-contexts --trim-cold --set cold-context-depth=2 --cold-context-count 300");
    }
}

Test(profile_convert, the_compiler_finds_functions_by_our_offset_table)
{
    struct random_program program = random_program(2, 12, false);
    scratch_file("p", program.profile);
    scratch_file("p.ll", program.ir);
    shell_ok(TOOLS
             "remarks() { opt-19 p.ll -passes=sample-profile -sample-profile-file=$1 "
             "-pass-remarks=sample-profile-inline -disable-output 2>&1; }; "
             "llvm p --extbinary -o theirs; remarks theirs > expected; grep -q 'inlined into' expected; "
             "inlinesim convert p --to extbinary --compress -o ours; remarks ours | cmp - expected");
}

Test(profile_convert, a_depth_cap_keeps_the_innermost_callers)
{
    scratch_file("p", "[a:1 @ b:2 @ c]:5:1\n 1: 5\n[z:7 @ b:2 @ c]:2:1\n 1: 2\n[a:1 @ b]:1:1\n 2: 1\n");
    cr_expect_str_eq(shell_ok("inlinesim convert $T/p --max-context-depth 1"),
                     "[b:2 @ c]:7:2\n 1: 7\n[a:1 @ b]:1:1\n 2: 1\n");
    cr_expect_str_eq(shell_ok("inlinesim convert $T/p --max-context-depth 0"),
                     "[c]:7:2\n 1: 7\n[b]:1:1\n 2: 1\n");
}

Test(profile_convert, a_function_that_was_only_inlined_keeps_its_samples)
{
    scratch_file("p", "first:100:1\n 1: shared:90\n  1: 90\n");
    cr_expect_str_eq(shell_ok("inlinesim convert $T/p --layout context-sensitive"),
                     "[first]:100:1\n 1: 90 shared:90\n[first:1 @ shared]:90:90\n 1: 90\n");
    cr_expect_str_eq(
        shell_ok("inlinesim convert $T/p --layout context-sensitive | inlinesim convert - --layout nested"),
        shell_ok("cat $T/p"));
}

Test(profile_convert, what_cannot_be_merged_or_written_is_said)
{
    struct output mixed = shell("inlinesim convert " SAMPLES "contexts.prof " SAMPLES
                                "nested.prof -o $T/out; s=$?; ls $T; exit $s");
    cr_expect(mixed.status == 1 && !*mixed.out);
    expect_contains(mixed.err, "only one of them is context-sensitive");
    scratch_file("old", "f:1:1\n 1: 1\n !CFGChecksum: 1\n");
    struct output stale = shell("sed 's/m: 1/m: 2/' $T/old | inlinesim convert $T/old -");
    cr_expect_str_eq(stale.out, shell_ok("cat $T/old"));
    expect_contains(stale.err, "checksums differ");
    expect_contains(shell("echo 'a::b:1:1' | inlinesim convert - --layout context-sensitive").err,
                    "cannot hold the name \"a::b\"");
    cr_expect_eq(shell("inlinesim convert $T/old --md5").status, 2);
    cr_expect_eq(shell("inlinesim convert $T/old --set growth-limit=1").status, 2);
}

Test(profile_convert, a_run_with_trimming_decides_as_on_the_trimmed_file)
{
    shell_ok("set -e; run() { inlinesim run --program datasets/stb/facts.json.gz --format remarks \"$@\"; }; "
             "p=datasets/stb/cs.afdo.gz; "
             "run $p > $T/whole; for key in max-context-depth=1 merge-cold-contexts=1 trim-cold=1; do "
             "set -- --set $key --set cold-context-percentile=80; inlinesim convert $p \"$@\" --to extbinary "
             "-o $T/p; run $T/p > $T/expected; "
             "run $p \"$@\" | cmp - $T/expected; if cmp -s $T/whole $T/expected; then exit 1; fi; done");
}

Test(profile_convert, flow_sensitive_bits_are_dropped_for_the_loader_alone)
{
    /* 738209026 and 258 are both 2 in their low eight bits. */
    scratch_file("p", "f:9:1\n 4.2: 2\n 4.738209026: 3\n 4.258: 4\n");
    cr_expect_str_eq(
        shell_ok("cd $T; llvm-profdata-19 merge --sample --extbinary -profile-isfs p -o b; "
                 "for flag in 0 1; do inlinesim show p --llvm=-profile-isfs=$flag --format json | jq "
                 ".max_count; done; "
                 "inlinesim run b --set summary=recompute --format json | jq .summary.hot_count; "
                 "inlinesim convert b --to extbinary | inlinesim show - --format json | jq "
                 "'.fs_discriminators, .max_count'"),
        "4\n9\n9\ntrue\n4\n");
}
