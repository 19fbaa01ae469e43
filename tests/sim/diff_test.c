/* `inlinesim diff`. The saved results here are written by hand, so every figure can be checked on paper. */
#include "tests/support/awkward.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define SAMPLE "tests/samples/result-1.json"

static const char *compared(const char *arguments, const char *filter)
{
    return shell_ok("inlinesim diff %s --format json | jq -cj '%s'", arguments, filter);
}

/* From 1,000 bytes and 50 calls to 1,100 and 20: f takes a copy of g, and h goes. */
static void write_results(void)
{
    shell_ok("jq '.summary += {text_bytes: 1000, calls: 50, speedup: 1.1} | .cleanup_decisions = [] | "
             ".functions = [{name: \"f\", text_bytes: 500, calls: 50}, {name: \"g\", text_bytes: 470, calls: "
             "0}, {name: \"h\", text_bytes: 30, calls: 0}] | "
             ".decisions = [{caller: \"f\", callee: \"g\", context: \"f:1 @ g\", inlined: false, reason: "
             "\"cold\", count: 30}]' " SAMPLE " > $T/old.json");
    shell_ok("jq '.summary += {text_bytes: 1100, calls: 20, speedup: 1} | .functions[0] += {text_bytes: 629, "
             "calls: 20} | del(.functions[2]) | "
             ".decisions[0] += {inlined: true, reason: \"hot\"} | .decisions += [.decisions[0] + {callee: "
             "\"h\", context: \"f:1 @ g:2 @ h\", count: 99}]' $T/old.json > $T/new.json");
}

Test(diff, lists_the_largest_change_first_and_the_rounding_last)
{
    write_results();
    cr_expect_str_eq(
        compared("$T/old.json $T/new.json", "[.functions[] | [.name, .text_bytes_change, .calls_change]]"),
        "[[\"f\",129,-30],[\"h\",-30,0],[\"(other)\",1,0]]");
    const char *text = shell_ok("inlinesim diff $T/old.json $T/new.json --top 1 | tr -s ' '");
    expect_contains(text, "+129 500 629 -30 f\n -29 - - 0 (2 more)\n +100 - - -30 (total)\n");
    expect_contains(shell_ok("inlinesim diff $T/old.json $T/new.json --format csv"),
                    "new_calls,old_optimize_for,new_optimize_for\nf,129,500,629,-30,50,20,,\n");
}

Test(diff, a_decision_that_both_sides_took_comes_before_its_consequences)
{
    write_results();
    cr_expect_str_eq(
        compared("$T/old.json $T/new.json",
                 "[.decisions[] | [.callee, .old_outcome, .old_reason, .new_outcome, .knock_on]]"),
        "[[\"g\",\"called\",\"cold\",\"policy\",false],[\"h\",\"absent\",null,\"policy\",true]]");
    expect_contains(shell_ok("inlinesim diff $T/old.json $T/new.json --format csv --table decisions"),
                    "\nf,g,f:1 @ g,,,30,false,false,called,policy,cold,");
}

Test(diff, each_threshold_fails_just_past_its_limit)
{
    static const char *const cases[][3] = {
        {"--max-size-increase", "100", "99"},     {"--max-size-increase", "10%", "9.9%"},
        {"--max-calls-increase", "-60%", "-61%"}, {"--max-calls-increase", "-30", "-31"},
        {"--max-slowdown", "10", "9.9%"},         {"--max-changed", "2", "1"}};
    write_results();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        shell_ok("inlinesim diff $T/old.json $T/new.json %s=%s", cases[i][0], cases[i][1]);
        struct output result =
            shell("inlinesim diff $T/old.json $T/new.json %s=%s", cases[i][0], cases[i][2]);
        cr_expect_eq(result.status, 1, "%s=%s", cases[i][0], cases[i][2]);
        expect_contains(result.err, cases[i][0]);
        expect_contains(result.out, "(total)");
    }
    cr_expect_eq(shell("inlinesim diff $T/old.json $T/new.json --max-size-increase 70KB").status, 2);
}

Test(diff, one_setting_is_compared_with_the_default)
{
    const char *filter = "[.decisions[] | [.context, .old_outcome, .new_outcome]]",
               *expected = "[[\"loop:3 @ leaf\",\"cleanup\",\"policy\"]]";
    cr_expect_str_eq(compared(TINY " --set hot-count=100", filter), expected);
    cr_expect_str_eq(compared(TINY " --policy llvm --policy llvm:hot-count=100", filter), expected);
    cr_expect_str_eq(compared(SAMPLE " " TINY " --set hot-count=100", filter), expected);
}

Test(diff, takes_two_profiles_or_two_programs)
{
    shell_ok("sed 's/log:10/log:5000/; s/log]:10:10/log]:5000:5000/' datasets/tiny/profile.prof > $T/b.prof; "
             "sed 's/\"cost\": 20/\"cost\": 2000/' datasets/tiny/facts.json > $T/b.json");
    const char *filter = "[.decisions[] | [.callee, .old_outcome, .new_outcome]]";
    cr_expect_str_eq(compared(TINY " --new-program $T/b.json --set cleanup=0", filter),
                     "[[\"log\",\"policy\",\"called\"]]");
    cr_expect_str_eq(
        compared(TINY " $T/b.prof --set cleanup=0 --set cold-threshold=0 --set hot-count=1000", filter),
        "[[\"log\",\"called\",\"policy\"]]");
}

Test(diff, a_copy_is_charged_to_the_function_and_to_the_callee)
{
    /*
     * Without the CGSCC inliner, inlining log is the only change: main grows, log goes, and its 10 calls with
     * it.
     */
    const char *arguments = TINY " --set cleanup=0 --policy none --policy llvm";
    cr_expect_str_eq(
        compared(arguments,
                 "[.functions[] | select(.name == \"main\") | .text_bytes_change > 0, .calls_change]"),
        "[true,-10]");
    cr_expect_str_eq(
        compared(arguments,
                 "[.callees[] | select(.calls_change != 0) | .name, .calls_change, .new_text_bytes > 0]"),
        "[\"log\",-10,true]");
}

Test(diff, a_real_change_adds_up_and_is_the_same_from_saved_results)
{
    shell_ok("inlinesim run " DATASET("stb") " --format json -o $T/a.json.gz && inlinesim run " DATASET(
        "stb") " --policy hottest --format json > $T/b.json");
    shell_ok("inlinesim diff " DATASET("stb") " --policy llvm --policy hottest --format json > $T/live.json");
    shell_ok("inlinesim diff $T/a.json.gz <(cat $T/b.json) --format json | cmp - $T/live.json");
    cr_expect_str_eq(
        shell_ok("jq -cj '.change as $c | [.functions, .callees | length > 5, (map(.text_bytes_change) | "
                 "add) == $c.text_bytes, (map(.calls_change) | add) == $c.calls]' $T/live.json"),
        "[true,true,true,true,true,true]");
    shell_ok("inlinesim diff $T/b.json " DATASET(
        "stb") " --policy hottest --max-changed 0 --max-size-increase 0 --max-slowdown 0");
}

Test(diff, a_bad_saved_result_names_the_cause)
{
    static const char *const cases[][2] = {
        {"jq '.schema = 2'", "needs a newer inlinesim"},
        {"jq '.kind = \"sweep\"'", "not a saved result"},
        {"head -c 300", "not valid JSON"},
        {"jq '.functions[1].calls = \"x\"'", "\"functions\", item 2: expected a number in \"calls\""},
        {"jq 'del(.summary)'", "\"summary\": expected a number"},
        {"jq '.decisions = [3]'", "\"decisions\", item 1"},
        {"iconv -t UTF-16", "UTF-16"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct output result =
            shell("%s " SAMPLE " > $T/bad.json; inlinesim diff " SAMPLE " $T/bad.json", cases[i][0]);
        cr_expect_eq(result.status, 1);
        expect_contains(result.err, "bad.json");
        expect_contains(result.err, cases[i][1]);
    }
    shell_ok("{ printf '\\xef\\xbb\\xbf'; sed 's/$/\\r/' " SAMPLE "; } > $T/a.json; inlinesim diff " SAMPLE
             " $T/a.json --max-changed 0");
}

Test(diff, arguments_that_would_go_unused_are_refused)
{
    static const char *const cases[] = {TINY, SAMPLE " " SAMPLE " --policy none",
                                        SAMPLE " " TINY " --policy none --policy llvm", "a b c"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_eq(shell("inlinesim diff %s", cases[i]).status, 2, "%s", cases[i]);
}

Test(diff, works_without_a_program_on_any_profile)
{
    const char *odd = keep(g_strconcat(profile_with_odd_names(), " --policy none --policy llvm", NULL));
    expect_contains(compared(odd, "[.decisions[].callee]"), "=cmd|");
    cr_expect_not(strchr(shell_ok("inlinesim diff %s", odd), '\033'));
    expect_contains(shell_ok("inlinesim diff %s --set cleanup=0", profile_with_deep_context(30000)),
                    "f29999");
    expect_contains(
        shell_ok("inlinesim diff %s --policy none --policy llvm", profile_with_many_targets(50000)),
        "t49999");
}
