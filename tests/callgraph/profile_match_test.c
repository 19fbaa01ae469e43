/* A profile against a program: `show`, the warnings, hashed names, binaries and the symbol list. */
#include "callgraph/elf/facts.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>
#include <unistd.h>

static void write_facts(bool probes, const char *functions)
{
    char *text = g_strdup_printf(
        "{'format': 'inlinesim-facts', 'version': 1, 'modules': [{'probes': %s, 'functions': [%s]}]}",
        probes ? "true" : "false", functions);
    unlink(scratch_path("facts"));
    scratch_file("facts", keep(g_strdelimit(text, "'", '"')));
}

static const char *problems(const char *arguments)
{
    return shell_ok("cd $T; inlinesim show %s --format json | jq -j '.match | .matched, (.unmatched[] | \" "
                    "\\(.name)=\\(.problem)\")'",
                    arguments);
}

Test(profile_match, each_mismatch_is_named_worst_first)
{
    scratch_file("p", "good:1:1\n 1: 25\n !CFGChecksum: 1\nchanged:1:1\n 1: 30\n !CFGChecksum: 2\n"
                      "init.__uniq.11:1:1\n 1: 20\ngone:1:1\n 1: 15\ngood.omp:1:1\n 1: 10\n");
    write_facts(
        true,
        "{'name': 'good', 'size': 5, 'checksum': '1'}, {'name': 'changed', 'size': 5, 'checksum': '3'},"
        "{'name': 'init.__uniq.22', 'size': 5, 'elision': 'selected'}, {'name': 'good.omp', 'size': 5}");
    cr_expect_str_eq(problems("p --program facts"),
                     "0.25 changed=checksum init.__uniq.11=unique-hash gone=missing good.omp=suffix");
    expect_contains(shell_ok("inlinesim show $T/p --program $T/facts | tr -s '\\n ' ' '"),
                    "matches its calls anew by their callees");
    struct output run = shell("inlinesim run $T/p --program $T/facts");
    expect_contains(run.err, "75.0% of the samples are unmatched");
    expect_contains(run.err, "joins \"good.omp\" with \"good\"");
    write_facts(false, "{'name': 'good', 'size': 5}");
    expect_contains(problems("p --program facts"), "good=no-probes");
}

Test(profile_match, warnings_come_only_when_due)
{
    write_facts(false, "{'name': 'f', 'size': 5}");
    cr_expect_str_eq(
        shell("printf 'f:1:1\\n 1: 95\\ng:1:1\\n 1: 5\\n' | inlinesim run - --program $T/facts").err, "");
    expect_contains(
        shell("printf 'f:1:1\\n 1: 94\\ng:1:1\\n 1: 6\\n' | inlinesim run - --program $T/facts").err, "6.0%");
    expect_contains(
        shell("printf 'f:1:1\\n 1: 9\\n !Attributes: 2\\n' | inlinesim run - --policy hottest").err,
        "already pre-inlined");
    for (const char *const *command =
             (const char *[]){"show", "show --format json", "run", "run --format json", NULL};
         *command; command++) {
        struct output idle = shell("echo idle:0:0 | inlinesim %s -", *command);
        cr_expect(!idle.status && !strcasestr(idle.out, "nan"));
        expect_contains(idle.err, "has no samples");
    }
}

Test(profile_match, suffixes_keep_functions_apart_without_a_program)
{
    scratch_file(
        "p",
        "step:10:1\n 1: 10\nstep.omp:20:1\n 1: 20\ninit.__uniq.1:30:1\n 1: 30\ninit.__uniq.2:40:1\n 1: 40\n");
    struct output shown = shell(
        "inlinesim show $T/p --top 3 --format json | jq -c '[.functions, .hottest_functions[].samples]'");
    cr_expect_str_eq(shown.out, "[4,40,30,20]\n");
    expect_contains(shown.err, "\"step.omp\" and \"step\" are kept apart");
}

Test(profile_match, hashed_names_come_back_from_facts)
{
    shell_ok("set -e; p=datasets/tiny/profile.prof; f='--program datasets/tiny/facts.json'; inlinesim "
             "convert $p --to extbinary --md5 -o $T/p; "
             "for command in convert 'run --format remarks --set hot-count=5'; do inlinesim $command $T/p $f "
             "| sort > $T/found; "
             "grep -q leaf $T/found; inlinesim $command $p $f | sort | diff - $T/found; done");
    cr_expect_str_eq(shell_ok("inlinesim show $T/p --format json | jq .unknown_names; inlinesim run $T/p "
                              "--format json | jq .inputs.matched"),
                     "5\n1\n");
}

Test(profile_match, a_binary_gives_sizes_names_and_checksums)
{
    scratch_file("a.c", "static int leaf(int x) { return x * 3; }\n"
                        "__attribute__((noinline)) int work(int x) { return leaf(x); }\n"
                        "int main(int count, char **words) { return work(count); }\n");
    scratch_file("p", "work:90:9\n 1: 30\n 2: leaf:20\n  1: 20\ngone:50:1\n 1: 50\n");
    shell_ok("cd $T; clang-19 -O2 -gline-tables-only -fpseudo-probe-for-profiling a.c -o app; inlinesim "
             "convert p --to extbinary --md5 -o hashed");
    cr_expect_str_eq(problems("p --program app"), "0.5 gone=missing");
    expect_contains(shell_ok("inlinesim convert $T/hashed --program $T/app"),
                    "work:90:9\n 1: 30\n 2: leaf:20\n");
    cr_expect_str_eq(shell_ok("inlinesim run $T/hashed --program $T/app --format json | jq -r .inputs.facts"),
                     "elf\n");

    struct error err;
    g_autoptr(Profile) profile = profile_load(scratch_path("p"), &err);
    g_autoptr(ElfFacts) facts = elf_facts_new();
    cr_assert(elf_facts_load(facts, scratch_path("app"), &err));
    struct program *program = elf_program(facts, profile);
    cr_expect_eq(program->functions[profile_find_name(profile, "work", 4)].bytes,
                 g_ascii_strtoull(shell_ok("nm -S $T/app | awk '$4 == \"work\" { print $2 }'"), NULL, 16));
    program_free(program);

    scratch_file("stale", "work:9:9\n 1: 9\n !CFGChecksum: 7\n");
    cr_expect_str_eq(problems("stale --program app"), "0 work=checksum");
    struct output stripped = shell("strip $T/app; inlinesim show $T/p --program $T/app");
    cr_expect_eq(stripped.status, 1);
    expect_contains(stripped.err, "stripped");
}

/* With a symbol list in force, the replay inliner takes every call that is not cold. */
Test(profile_match, the_symbol_list_changes_decisions_as_in_llvm)
{
    struct random_program program = random_program(5, 14, true);
    scratch_file("p", program.profile);
    scratch_file("p.ll", program.ir);
    shell_ok("cd $T; printf 'f0\\nidle\\n' > list; llvm-profdata-19 merge --sample --extbinary "
             "--prof-sym-list=list p -o theirs; "
             "inlinesim convert theirs --to extbinary -o b");
    static const char *const options[] = {"-profile-accurate-for-symsinlist=1",
                                          "-profile-accurate-for-symsinlist=0", "-profile-sample-accurate"};
    const char *found[G_N_ELEMENTS(options)];
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        const char *flags = keep(g_strconcat(options[i], " -profile-summary-cutoff-hot=500000", NULL));
        const char *sites = "sed -E \"s/^[^']*//; s/ to match.* at callsite//\"";
        found[i] =
            shell_ok("inlinesim run $T/b --program $T/p.ll --format remarks --llvm='%s' | %s", flags, sites);
        cr_expect_str_eq(found[i],
                         shell_ok("opt-19 $T/p.ll -passes=sample-profile -sample-profile-file=$T/b %s "
                                  "-pass-remarks=sample-profile-inline -disable-output 2>&1 | %s",
                                  flags, sites));
    }
    cr_expect_gt(strlen(found[0]), strlen(found[1]));
}

/*
 * A listed function without samples is cold, so the later inliner refuses what it would take in an unknown
 * one.
 */
Test(profile_match, the_symbol_list_makes_unsampled_functions_cold)
{
    scratch_file("a.c", "void out(int);\n"
                        "void helper(int x) { out(x); out(x + 1); out(x + 2); out(x + 3); }\n"
                        "void idle(int x) { helper(x); }\n"
                        "int busy(int x) { return x * 3; }\n");
    scratch_file("p", "busy:1000:1000\n 0: 1000\n");
    shell_ok("set -e; cd $T; echo idle > list; llvm-profdata-19 merge --sample --extbinary "
             "--prof-sym-list=list p -o b; mkdir ir; "
             "clang-19 -O2 -gline-tables-only -fprofile-sample-use=b -c a.c -mllvm "
             "-print-before=sample-profile -mllvm -ir-dump-directory=ir");
    cr_expect_str_eq(
        shell_ok(
            "cd $T; for flag in -profile-accurate-for-symsinlist={1,0} -profile-sample-accurate; do "
            "clang-19 -O2 -gline-tables-only -fprofile-sample-use=b -c a.c -mllvm $flag -Rpass=inline 2>&1 | "
            "grep -c 'inlined into'; "
            "inlinesim run b --program ir --llvm=$flag --format json | jq .summary.cleanup_inlined; done"),
        "0\n0\n1\n1\n0\n0\n");
}
