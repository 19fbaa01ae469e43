/* The pre-inliner: its rules on paper, and its marks against llvm-profgen's. */
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static const char *marked(const char *options)
{
    /* Full heat is at 150,000 samples, so a count of n allows about n bytes. a has 60 bytes, and b 300. */
    g_autoptr(Testbed) testbed = testbed_of(
        "[top]:1:1\n 0: 150000\n 1: 100 a:100\n 2: 50 a:50\n 3: 20 b:20\n[top:1 @ a]:100:100\n 1: 100\n"
        "[top:2 @ a]:50:50\n 1: 50\n[top:3 @ b]:20:20\n 1: 20\n !Attributes: 1\n",
        "{'name': 'top', 'size': 20, 'calls': [{'callee': 'a', 'offset': 1}, {'callee': 'a', 'offset': 2},"
        " {'callee': 'b', 'offset': 3}]}, {'name': 'a', 'size': 21}, {'name': 'b', 'size': 101}");
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, keep(g_strconcat("preinliner:cold-count=0,", options, NULL)));
    return inlinings(runner);
}

Test(preinliner, weighs_bytes_against_heat)
{
    cr_expect_str_eq(marked(""), "top:1 @ a; top:3 @ b");
    cr_expect_str_eq(marked("inlined-multiplier=1"), "top:1 @ a");
    cr_expect_str_eq(marked("hot-bytes=2000"), "top:1 @ a; top:2 @ a; top:3 @ b");
    cr_expect_str_eq(marked("max-bytes=120"), "top:1 @ a");
    cr_expect_str_eq(marked("cold-count=100"), "");
    cr_expect_str_eq(marked("replay-inlined=1"), "top:3 @ b");
    cr_expect_str_eq(marked("context-cost=0"), "top:1 @ a; top:2 @ a; top:3 @ b");
}

/* In main, `work` folds to nothing at probe 2, is small at probe 3, and is large at probe 4. */
static void build_binary(void)
{
    scratch_file("a.c", "volatile int sink;\n"
                        "#define TEN(x) x; x; x; x; x; x; x; x; x; x\n"
                        "static inline __attribute__((always_inline)) void work(int n)\n"
                        "{ if (n > 0) sink = n; if (n > 1) { TEN(TEN(sink = n)); } }\n"
                        "int main(void) { work(0); work(1); work(2); return 0; }\n");
    shell_ok("cd $T && clang-19 -O2 -gline-tables-only -fdebug-info-for-profiling "
             "-fpseudo-probe-for-profiling -fno-unique-internal-linkage-names a.c -no-pie -o a.out");
    GString *profile = g_string_new("[main]:150000:1\n 1: 150000\n !CFGChecksum: 1\n");
    for (int probe = 2; probe <= 4; probe++)
        g_string_append_printf(profile, "[main:%d @ work]:100:100\n 1: 100\n !CFGChecksum: 2\n", probe);
    scratch_file("a.prof", keep(g_string_free(profile, FALSE)));
}

Test(preinliner, reads_the_bytes_of_each_context_from_the_binary)
{
    build_binary();
    /* A store of a constant to a global takes 10 bytes. */
    cr_expect_str_eq(
        shell_ok("inlinesim run $T/a.prof --profiled-binary $T/a.out --policy preinliner:cold-count=0 "
                 "--format json"
                 " | jq -c '[.decisions[] | [.context, .cost, .inlined]]'"),
        "[[\"main:2 @ work\",0,true],[\"main:3 @ work\",10,true],[\"main:4 @ work\",1010,false]]\n");
}

Test(preinliner, agrees_with_llvm_profgen)
{
    /* Both sides read one binary, so it need not be the very one that was recorded. */
    shell_ok("cp datasets/programs/stb.c $T && zcat datasets/stb/cs.afdo.gz >$T/cs.afdo && cd $T && "
             "clang-19 -O2 -w -gline-tables-only -fdebug-info-for-profiling -funique-internal-linkage-names "
             "-fpseudo-probe-for-profiling stb.c -no-pie -fuse-ld=lld -lm -o a.out && "
             "llvm-profgen-19 --binary=a.out --llvm-sample-profile=cs.afdo --output=marked");
    const char *line = shell_ok("compare-marks $T/cs.afdo datasets/stb/facts.json.gz $T/marked $T/a.out");
    g_auto(GStrv) figures = g_strsplit(line, " ", -1);
    cr_expect_gt(g_ascii_strtod(figures[1], NULL), 20, "%s", line);
    cr_expect_geq(g_ascii_strtod(figures[3], NULL), 95, "%s", line);
}

Test(preinliner, refuses_a_binary_that_it_cannot_use)
{
    build_binary();
    static const char *const cases[][2] = {
        {"cp a.c bad", "not an ELF binary"},
        {"strip a.out -o bad", "before it is stripped"},
        {"head -c 4000 a.out >bad", "bad: "},
        {"objcopy -R .pseudo_probe a.out bad", "no pseudo probes"},
        {"printf 12345678x >cut && objcopy --update-section .pseudo_probe=cut a.out bad",
         "ends in the middle"},
        {"cp a.out bad && sed -i 's/main/x/; s/work/y/' a.prof", "none of the functions"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        shell_ok("cd $T && %s", cases[i][0]);
        struct output result = shell("inlinesim run $T/a.prof --policy preinliner --profiled-binary $T/bad");
        cr_expect_eq(result.status, 1, "%s", cases[i][0]);
        expect_contains(result.err, cases[i][1]);
    }
}
