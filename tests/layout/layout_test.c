/* `inlinesim layout` on the functions of layout/paper.s, whose figures are worked out by hand. */

#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define SAMPLE "tests/samples/sections-v1.txt"
#define PAPER " --program $T/paper"
#define LINK "clang-19 --target=x86_64-linux-gnu -nostdlib -static -fuse-ld=lld -Wl,-e,0"

static void build_paper(void)
{
    shell_ok(LINK " tests/layout/paper.s -o $T/paper");
}

TestSuite(layout, .init = build_paper);

/* What a jq filter makes of the JSON report on a profile. */
static const char *query(const char *profile, const char *options, const char *filter)
{
    scratch_file("p.txt", profile);
    return shell_ok("inlinesim layout $T/p.txt %s --format json | jq -cj '%s'", options, filter);
}

static const char *trimmed(const char *profile, const char *budget)
{
    scratch_file("p.txt", profile);
    return shell_ok("inlinesim layout $T/p.txt" PAPER " --budget %s --write -", budget);
}

#define BYTES ".functions[0] | [.hot_bytes, .cold_bytes, .cloned_bytes, .order_growth, .cloning_growth]"
#define BRANCHES ".functions[0] | [.taken, .order_saves, .cloning_saves]"
#define WARNINGS "[.warnings[] | [.line, .kind]]"

/*
 * 85 bytes pad to 96. The branch to the cold block grows by 4; the clones add 19, and block 2 no longer needs
 * its jump.
 */
Test(layout, counts_bytes_and_branches)
{
    const char *profile = shell_ok("cat " SAMPLE);
    cr_expect_str_eq(query(profile, PAPER, BYTES), "[55,30,15,0,16]");
    cr_expect_str_eq(query(profile, PAPER, BRANCHES), "[500,0,250]");
    cr_expect_str_eq(query(profile, PAPER, ".paths[0] | [.line, .blocks, .growth, .count, .saves]"),
                     "[3,\"2 3 4\",16,250,250]");
    cr_expect_str_eq(query(profile, PAPER, ".summary | [.hot_bytes, .cloned_bytes, .warnings]"), "[65,21,0]");
}

/*
 * Of 200 runs, the original has x = 100 + y/2 and the clone y = x/2. Only the clone falls through to the
 * exit.
 */
Test(layout, unrolls_a_loop_of_one_block)
{
    cr_expect_str_eq(query("v1\nf spin\np 1 1\nc 0 1 1.1 2\n", PAPER, ".paths[0] | [.count, .saves]"),
                     "[66.667,0]");
}

/* Block 0 now takes 750 for 250, block 2 falls through, and block 1 jumps back. */
Test(layout, charges_each_cluster_for_its_blocks)
{
    const char *profile = "v1\nf diamond\nc 1\nc 0 2 3 4\n";
    cr_expect_str_eq(query(profile, PAPER, "[.clusters[] | [.bytes, .saves]]"), "[[20,-750],[35,-250]]");
    cr_expect_str_eq(query(profile, PAPER, BRANCHES), "[500,-1000,0]");
    cr_expect_str_eq(query("v1\nf diamond\n", PAPER, BYTES), "[85,0,0,16,0]");
}

Test(layout, warns_of_what_llvm_ignores)
{
    static const char *const cases[][2] = {
        {"v1\nf nobody\nc 0 x\n", "[[2,\"unknown-function\"],[3,\"skipped-error\"]]"},
        {"v1\nf diamond\nc 0 9 3.1\n", "[[3,\"unknown-block\"],[3,\"unknown-block\"]]"},
        {"v1\nf diamond\np 0 9\np 0 3\nc 0\n", "[[3,\"unknown-block\"],[4,\"no-edge\"]]"},
        {"v1\nf diamond\np 2 3\np 0 2 3\nc 0 3.1\n", "[[4,\"no-edge\"]]"},
        {"v1\nf diamond\np 3 2\np 2 3\nc 0 3.1\n",
         "[[3,\"no-edge\"],[4,\"cold-clone\"],[5,\"unknown-block\"]]"},
        {"v1\nf diamond\nc 1\n", "[[2,\"cold-entry\"]]"},
        {"v1\nf spin\nf diamond spin\n", "[[2,\"shadowed-function\"]]"},
        {"v1\nc 0\nm a.c\nf rhombus\n", "[[2,\"ignored-line\"],[4,\"unchecked-module\"]]"},
        {"!spin\nspin\n!diamond\n", "[[2,\"ignored-rest\"]]"},
        {"", "[[0,\"empty\"]]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        cr_expect_str_eq(query(cases[i][0], PAPER, WARNINGS), cases[i][1], "%s", cases[i][0]);
        cr_expect_eq(shell("inlinesim layout $T/p.txt" PAPER " --strict").status, 1);
    }
}

Test(layout, trims_best_first_and_renumbers)
{
    const char *profile =
        "v1\nf diamond\np 4 3\np 1 3\np 2 3 4\nc 0 1 3.2 3 4 2 3.3 4.2\nf elsewhere\np 1 2\nc 2.1\n";
    const char *rest = "f elsewhere\np 1 2\nc 2.1\n";
    static const char *const cases[][2] = {
        {"1K", "p 1 3\np 2 3 4\nc 0 1 3.1 3 4 2 3.2 4.1\n"},
        {"20", "p 2 3 4\nc 0 1 3 4 2 3.1 4.1\n"},
        {"20%", "p 2 3 4\nc 0 1 3 4 2 3.1 4.1\n"},
        {"0", "c 0 1 3 4 2\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_str_eq(trimmed(profile, cases[i][0]),
                         keep(g_strconcat("v1\nf diamond\n", cases[i][1], rest, NULL)), "%s", cases[i][0]);
    cr_expect_str_eq(query(profile, PAPER " --budget 20", ".summary | [.paths, .cloning_growth]"), "[1,16]");
}

Test(layout, trimming_keeps_hot_code_hot)
{
    cr_expect_str_eq(trimmed("v1\nf diamond\np 0 1 3\nc 0 1.1 3.1 4\nc 3\n", "0"),
                     "v1\nf diamond\nc 0 1 4\nc 3\n");
    cr_expect_str_eq(trimmed("v1\nf spin\np 2 1\nc 1.1\n", "0"), "v1\nf spin\nc 0 1 2\n");
}

Test(layout, upgrades_version_0)
{
    cr_expect_str_eq(shell_ok("inlinesim layout tests/samples/sections-v0.txt --write -"),
                     "v1\nm paper.c\nf diamond rhombus\nc 0 1 3 4\nc 2\nf spin\n");
    shell_ok("inlinesim layout " SAMPLE " --write $T/again.txt && cmp " SAMPLE " $T/again.txt");
    struct output spaced = shell("echo '!f M=my file.c' | inlinesim layout - --write $T/never.txt");
    cr_expect_eq(spaced.status, 1);
    expect_contains(spaced.err, ":1: version 1 cannot hold");
    cr_expect_eq(shell("printf '\\xef\\xbb\\xbf!f\\n' | inlinesim layout - --write $T/never.txt").status, 1);
    shell_ok("test ! -e $T/never.txt");
}

Test(layout, names_the_cause_of_a_badly_saved_file_and_repairs_it)
{
    static const struct {
        const char *edit, *cause;
        int status;
    } cases[] = {
        {"sed 's/$/\\r/'", "", 0},
        {"sed '1s/^/\\xef\\xbb\\xbf/'",
         ":1: LLVM ignores this line and all after it: it starts with a byte-order mark", 0},
        {"sed 's/$/ /'", ":1: invalid version", 1},
        {"sed '3s/ /  /g'", ":3: expected a block id, with exactly one space", 1},
        {"sed '2s/^/\\t/'", ":2: invalid specifier", 1},
        {"sed 's/^c/C/'", ":4: invalid specifier", 1},
        {"tr '\\n' '\\r'", "--repair", 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct output strict = shell("%s <" SAMPLE " >$T/p.txt && inlinesim layout $T/p.txt", cases[i].edit);
        cr_expect_eq(strict.status, cases[i].status, "%s", cases[i].edit);
        expect_contains(strict.err, cases[i].cause);
        cr_expect_eq(strstr(strict.err, "--repair") != NULL, i > 0, "%s", cases[i].edit);
        shell_ok("inlinesim layout $T/p.txt --repair --strict --write - | cmp - " SAMPLE);
    }
}

/* Two static functions called `pick`. Without br-prob, the edges come from the code. */
Test(layout, tells_statics_apart_by_module)
{
    scratch_file("a.c", "void g(int); static void pick(int x) { if (x) g(1); g(2); } void (*a)(int) = pick;");
    scratch_file("b.c", "static void pick(void) {} void (*b)(void) = pick; void g(int x) {}");
    shell_ok("cd $T && mkdir src && mv a.c src && " LINK
             " -g -fbasic-block-address-map ./src/a.c b.c -o two");
    const char *two = "--program $T/two", *modules = "[.functions[].module], " WARNINGS;
    cr_expect_str_eq(query("v1\nm b.c\nf pick\nm ./src/a.c\nf pick\n", two, modules),
                     "[\"b.c\",\"src/a.c\"][]");
    cr_expect_str_eq(query("!pick\n", two, modules), "[\"src/a.c\",\"b.c\"][]");
    cr_expect_str_eq(query("!pick M=a.c\n!g M=a.c\n", two, modules),
                     "[][[1,\"wrong-module\"],[2,\"wrong-module\"]]");
    cr_expect_str_eq(query("v1\nm src/a.c\nf pick\np 0 2\np 2 1\n", two, "[.paths[] | [.cloned, .saves]]"),
                     "[[true,null],[false,null]]");
    expect_contains(shell("inlinesim layout $T/p.txt %s --budget 1K", two).err, "-pgo-analysis-map");
    expect_contains(shell("inlinesim layout $T/p.txt %s --draw pick", two).err, "src/a.c:pick");
    expect_contains(shell_ok("inlinesim layout $T/p.txt %s --draw src/a.c:pick", two), "2.1");
}

Test(layout, refuses_a_binary_that_it_cannot_use)
{
    static const char *const cases[][2] = {
        {"cp " SAMPLE " $T/bad", "not an ELF binary"},
        {"cp /bin/true $T/bad", "-fbasic-block-address-map"},
        {"llvm-objcopy-19 -R .symtab $T/paper $T/bad", "before stripping"},
        {"head -c 500 $T/paper >$T/bad", "cut short"},
        {LINK " -w -c tests/layout/paper.s -o $T/bad", "link it first"},
        {"sed 's/byte 2, 7/byte 3, 7/' tests/layout/paper.s | " LINK " -x assembler - -o $T/bad",
         "version 3"},
        {"sed '$d' tests/layout/paper.s | " LINK " -x assembler - -o $T/bad", "corrupt at byte"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct output output = shell("%s && inlinesim layout " SAMPLE " --program $T/bad", cases[i][0]);
        cr_expect_eq(output.status, 1, "%s", cases[i][0]);
        expect_contains(output.err, cases[i][1]);
        cr_expect_str_empty(output.out);
    }
}

Test(layout, refuses_bad_usage_and_too_much_work)
{
    static const char *const cases[] = {"--budget 1K",
                                        PAPER " --budget lots",
                                        PAPER " --budget -1",
                                        "--format svg",
                                        PAPER " --draw spin --format csv",
                                        "--facts x",
                                        "--rows x",
                                        "second.txt"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_eq(shell("inlinesim layout " SAMPLE " %s", cases[i]).status, 2, "%s", cases[i]);
    struct output many =
        shell("(echo v1; echo f spin; yes 'p 0 1' | head -n 10000) | inlinesim layout -" PAPER);
    cr_expect_eq(many.status, 1);
    expect_contains(many.err, "past the limit");
}

Test(layout, writes_text_csv_and_dot)
{
    const char *text = shell_ok("inlinesim layout " SAMPLE PAPER " | tr -s ' '");
    expect_contains(text, "\ncold, split off 30 ");
    expect_contains(text, "\ndiamond 3 2 3 4 yes 15 16 250 250\n");
    cr_expect_str_eq(shell_ok("inlinesim layout " SAMPLE PAPER " --format csv --rows paths | head -n 2"),
                     "function,module,line,blocks,cloned,cloned_bytes,growth,count,saves\n"
                     "diamond,,3,2 3 4,true,15,16,250,250\n");
    shell_ok("inlinesim layout " SAMPLE PAPER " --draw rhombus -o $T/d.dot");
    cr_expect_str_eq(shell_ok("gc -neC $T/d.dot | awk '{print $1, $2, $3}'"), "8 8 2\n");
    expect_contains(shell_ok("dot -Tplain $T/d.dot"), "3.1\\n10 bytes, runs 250");
}

Test(layout, shows_the_inlining_bloat_of_run_beside_cloning)
{
    json_t *run =
        json_object_get(shell_json("inlinesim run " TINY " --policy hottest --format json"), "summary");
    shell_ok("llvm-objcopy-19 --redefine-sym diamond=main $T/paper && sed s/diamond/main/ " SAMPLE
             " >$T/p.txt");
    json_t *report = shell_json("inlinesim layout $T/p.txt" PAPER " --profile datasets/tiny/profile.prof "
                                "--facts datasets/tiny/facts.json --policy hottest --format json");
    double inlining = 0, cloning = 0, growth = 0, baseline = 0;
    json_t *in_main = NULL, *in_spin = NULL;
    cr_assert(!json_unpack(report, "{s{sF sF sF sF} s[{so} {so}]}", "summary", "inlining_bloat", &inlining,
                           "cloning_bloat", &cloning, "cloning_growth", &growth, "baseline_bytes", &baseline,
                           "functions", "inlining_growth", &in_main, "inlining_growth", &in_spin));
    cr_expect_float_eq(inlining, json_number_value(json_object_get(run, "bloat")), 1e-6);
    cr_expect_float_eq(cloning, growth / baseline, 1e-3);
    cr_expect(json_is_number(in_main) && json_is_null(in_spin));
}

/* No block of the sample profile has more than 400, so diamond's counts shrink to 2/5 and spin's stay. */
Test(layout, holds_counts_to_the_sample_profile)
{
    scratch_file("s.prof", "diamond:500:100\n 1: 100\n 2: 400\n");
    cr_expect_str_eq(query(shell_ok("cat " SAMPLE), PAPER " --profile $T/s.prof", "[.functions[].taken]"),
                     "[200,100]");
}
