/* `inlinesim dot`, read back by Graphviz. In tiny, main -> wrapper -> loop -> leaf, and main -> log. */
#include "tests/support/awkward.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

/* Each arrow outside the legend, as "caller>callee meaning". */
static const char *arrows(const char *arguments)
{
    return shell_ok("inlinesim dot %s | gvpr 'E[$.tooltip != \"\"] { printf(\"%%s>%%s %%s\\n\", "
                    "$.tail.tooltip, $.head.tooltip, $.tooltip); }' | LC_ALL=C sort",
                    arguments);
}

static long node_count(const char *file)
{
    return strtol(shell_ok("gvpr 'N[$.tooltip != \"\"] { print($.name); }' $T/%s | wc -l", file), NULL, 10);
}

Test(dot, both_views_show_who_inlined_each_call)
{
    const char *expected = "loop>leaf inlined by the clean-up\nmain>log inlined by the policy\n"
                           "main>wrapper stays a call\nwrapper>loop stays a call\n";
    cr_expect_str_eq(arrows(TINY), expected);
    cr_expect_str_eq(arrows(TINY " --view contexts"), expected);
}

Test(dot, inlined_bodies_are_grouped_inside_their_function)
{
    const char *groups =
        shell_ok("inlinesim dot " TINY " --set hot-count=100 | dot -Tdot_json | jq -c '.objects as $o | "
                 "[$o[] | select(.nodes and .label != \"Legend\") | [$o[.nodes[]].tooltip]]'");
    cr_expect_str_eq(groups, "[[\"main\",\"log\"],[\"loop\",\"leaf\"]]\n");
}

Test(dot, two_policies_are_told_apart_by_their_binaries)
{
    const char *both = TINY " --set cleanup=0 --policy llvm:cold-threshold=0,hot-count=100 --policy llvm";
    cr_expect_str_eq(arrows(both), "loop>leaf inlined only by A\nmain>log inlined only by B\n");
    cr_expect_str_eq(arrows(keep(g_strconcat(both, " --view contexts", NULL))),
                     "loop>leaf inlined only by A\nmain>log inlined only by B\n"
                     "main>wrapper inlined by neither\nwrapper>loop inlined by neither\n");
    /* The policy inlines leaf in one, and the CGSCC inliner in the other. */
    const char *alike = TINY " --policy llvm --policy llvm:hot-count=100";
    cr_expect_str_empty(arrows(alike));
    expect_contains(arrows(keep(g_strconcat(alike, " --view contexts", NULL))),
                    "loop>leaf inlined by both\n");
}

Test(dot, every_difference_is_one_of_diff_and_its_five_largest_are_drawn)
{
    static const char *const programs[] = {"datasets/cmark", "datasets/rapidxml",
                                           "datasets/mawk --program datasets/mawk/O3-facts.json.gz"};
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        shell_ok(
            "A='%s --policy llvm --policy cluster --raw-names'; inlinesim diff $A --format json >$T/diff && "
            "inlinesim dot $A >$T/calls.dot && inlinesim dot $A --view contexts >$T/contexts.dot",
            programs[i]);
        shell_ok("cd $T && gvpr 'E[$.tooltip == \"inlined only*\"] { printf(\"%%s %%s\\n\", $.tail.tooltip, "
                 "$.head.tooltip); }' *.dot | sort -u >drawn && "
                 "jq -r '.decisions[] | select([.old_outcome, .new_outcome | . == \"policy\" or . == "
                 "\"cleanup\"] | .[0] != .[1]) | "
                 ".context | split(\" @ \")[-2:] | \"\\(.[0] | sub(\":[0-9.]+$\"; \"\")) \\(.[1])\"' diff | "
                 "sort -u >listed && test $(wc -l <drawn) -ge 3");
        cr_expect_str_empty(shell_ok("cd $T && comm -23 drawn listed"));
        cr_expect_str_empty(shell_ok("cd $T && comm -23 <(jq -r '.functions[:5][].name' diff | sort) <(gvpr "
                                     "'N { print($.tooltip); }' calls.dot | sort)"));
    }
}

Test(dot, title_and_legend_can_be_left_out_and_name_no_folder)
{
    static const char *const views[] = {"calls", "contexts", "queue"};
    shell_ok("inlinesim export datasets/tiny --policy hottest --out $T/plan");
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        const char *command = keep(g_strdup_printf(
            "inlinesim dot $PWD/datasets/tiny --policy listed:file=$T/plan/calls.txt --view %s", views[i]));
        expect_contains(shell_ok("%s", command), " tiny, under listed:file=calls.txt.");
        cr_expect_str_eq(shell_ok("%s --no-title | grep -oE 'Legend|tiny'", command), "Legend\n");
        cr_expect_str_eq(shell_ok("%s --no-legend | grep -oE 'Legend|tiny'", command), "tiny\n");
    }
    expect_contains(shell_ok("inlinesim dot datasets/tiny --policy $T/plan/ --policy llvm"),
                    "A is plan; B is llvm.");
}

/* main has 10 instructions, and a limit of 15. log comes first, and takes it to 16. */
Test(dot, the_queue_shows_each_pick_and_where_the_limit_stopped_it)
{
    cr_expect_str_eq(
        shell_ok("inlinesim dot " TINY
                 " --view queue --set hot-count=1 --set growth-limit=1 --set limit-min=15 --focus main "
                 "--no-title --no-legend --format svg | sed -n 's|.*>\\(.*\\)</text>|\\1|p' | tail -n +8 | "
                 "paste -sd '|'"),
        "1|log|10|20|inlined: hot|16|The limit of 15 instructions stops it here.|2|wrapper|1|&#45;|left: "
        "size&#45;limit|16\n");
    struct output leaf = shell("inlinesim dot " TINY " --view queue --focus leaf");
    cr_expect_eq(leaf.status, 1);
    expect_contains(leaf.err, "weighs no call in leaf");
}

Test(dot, focus_depth_and_threshold_narrow_the_picture)
{
    cr_expect_str_eq(arrows(TINY " --view contexts --focus 'lo?'"), "main>log inlined by the policy\n");
    cr_expect_str_eq(arrows(TINY " --focus leaf"), "loop>leaf inlined by the clean-up\n");
    cr_expect_str_eq(arrows(TINY " --view contexts --depth 1"),
                     "main>log inlined by the policy\nmain>wrapper stays a call\n");
    /* log has 10 of the 3,024 samples. */
    expect_contains(shell_ok("inlinesim dot " TINY " --view contexts --threshold 1%%"),
                    "Left out: 1 of 5 nodes, with 0.3% of the samples");
    struct output missed = shell("inlinesim dot " TINY " --focus wraper");
    cr_expect_eq(missed.status, 1);
    expect_contains(missed.err, "nearest:\n  wrapper");
}

Test(dot, a_real_profile_can_be_read_on_a_page_and_gives_the_same_bytes_each_time)
{
    static const char *const views[] = {"--view calls", "--view contexts",
                                        "--policy llvm --policy hottest:max-bloat=5"};
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        shell_ok(
            "inlinesim dot " DATASET("toml") " %s -o $T/a.dot && dot -Tsvg $T/a.dot | grep -c 'Left out'",
            views[i]);
        cr_expect_geq(node_count("a.dot"), 10);
        cr_expect_str_eq(shell_ok("dot -Tsvg $T/a.dot | awk -F '[\"( ]+' '/^<svg/ {print ($3 + 0 <= 541), "
                                  "($5 + 0 <= 721)} /id=\"graph0/ {print ($8 >= 0.7)}'"),
                         "1 1\n1\n", "%s", views[i]);
        shell_ok("MALLOC_MMAP_THRESHOLD_=64 inlinesim dot " DATASET("toml") " %s | cmp - $T/a.dot", views[i]);
    }
}

/* cgraph takes a name for HTML by the bytes before it, which glibc's MALLOC_PERTURB_ fills. */
Test(dot, names_do_not_depend_on_the_heap)
{
    const char *plain = shell_ok("inlinesim dot " TINY);
    cr_expect(g_str_has_prefix(plain, "digraph inlinesim {"));
    for (int filler = 1; filler < 256; filler += 23)
        cr_expect_str_eq(shell_ok("MALLOC_MMAP_THRESHOLD_=64 MALLOC_PERTURB_=%d inlinesim dot " TINY, filler),
                         plain);
}

Test(dot, the_ending_of_the_file_picks_the_format)
{
    shell_ok("for f in svg PNG pdf; do inlinesim dot " TINY " -o $T/a.$f; done");
    shell_ok(
        "grep -q '<svg' $T/a.svg && head -c4 $T/a.PNG | grep -qa PNG && head -c4 $T/a.pdf | grep -q PDF");
    cr_expect_eq(shell("grep -qa CreationDate $T/a.pdf").status, 1);
    cr_expect_eq(shell("inlinesim dot " TINY " --format gif").status, 2);
}

Test(dot, odd_names_stay_text)
{
    const char *path = profile_with_odd_names();
    const char *texts = shell_ok(
        "inlinesim dot %s | dot -Tsvg | /usr/bin/python3 -c 'import sys, xml.etree.ElementTree as E; "
        "sys.stdout.buffer.write(\"|\".join(E.parse(sys.stdin.buffer).getroot().itertext()).encode())'",
        path);
    expect_contains(texts, "|-[Pen move:]|");
    expect_contains(texts, "|<b>&amp;\"];x[\\|");
    expect_contains(texts, "|a?[31m\uFFFD\\N|");
    shell_ok("inlinesim dot %s --view contexts --policy none --policy llvm -o $T/a.svg", path);
}

Test(dot, a_deep_context_keeps_its_hot_end_and_a_wide_call_its_hottest_targets)
{
    const char *deep = profile_with_deep_context(30000), *wide = profile_with_many_targets(50000);
    expect_contains(arrows(keep(g_strconcat(deep, " --view contexts", NULL))), ">f29999 ");
    shell_ok("inlinesim dot %s -o $T/a.dot && grep -q f29999 $T/a.dot", deep);
    expect_contains(arrows(keep(g_strconcat(wide, " --nodes 80", NULL))), "main>t49921 ");
}

Test(dot, a_profile_without_samples_gives_an_empty_picture)
{
    struct output result =
        shell("inlinesim dot %s -o $T/a.dot && dot -Tsvg $T/a.dot", scratch_file("idle.prof", "idle:0:0\n"));
    cr_expect_eq(result.status, 0);
    cr_expect_not(strstr(result.out, "nan"));
    cr_expect_eq(node_count("a.dot"), 0);
}
