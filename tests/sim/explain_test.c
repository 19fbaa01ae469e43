/*
 * `inlinesim explain`. datasets/tiny is main -> wrapper -> loop -> leaf, and main -> log; its hot count is
 * 1,000.
 */
#include "sim/analysis/frames.h"
#include "sim/explain/explain.h"
#include "tests/support/awkward.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static const char *asked(const char *arguments, const char *filter)
{
    return shell_ok("inlinesim explain %s --format json | jq -cj '%s'", arguments, filter);
}

#define FLIPS "[.[] | \"\\(.parameter)=\\(.to)\"] | join(\" \")"

Test(explain, gives_each_figure_with_what_it_was_held_against)
{
    cr_expect_str_eq(asked(TINY " leaf --no-flip", ".explained[] | [.count, .hot_count, .cost, .threshold, "
                                                   ".size, .limit, .reason, .outcome, .cleanup.reason]"),
                     "[1000,1000,75,45,22,264,\"too-costly\",\"cleanup\",\"hot\"]");
    const char *text = shell_ok("inlinesim explain " TINY " leaf");
    expect_contains(text, "leaf: 1,000 samples; 20 instructions");
    expect_contains(text, "1,000, equal to the hot count of 1,000; this policy wants more than that\n");
    expect_contains(text, "75, over the cold-threshold of 45\n");
    expect_contains(text, "inlines it anyway (hot)");
}

Test(explain, a_copy_for_inlining_is_a_body)
{
    const char *text = shell_ok("jq '(.modules[].functions[] | select(.name == \"leaf\")).linkage = "
                                "\"available\"' datasets/tiny/facts.json >$T/f "
                                "&& inlinesim explain datasets/tiny/profile.prof --program $T/f leaf");
    expect_contains(text,
                    "leaf: 1,000 samples; 20 instructions, 20 after the policy; no out-of-line body is left");
}

Test(explain, names_what_came_earlier_in_the_queue)
{
    /* log, with 10 calls, goes first and takes main from 10 instructions to 16. */
    const char *limited = TINY " main:1 --set growth-limit=1 --set limit-min=12 --set cold-threshold=100";
    cr_expect_str_eq(
        asked(limited, ".explained[] | [.reason, .size, .limit, (.before[] | .callee, .growth)]"),
        "[\"size-limit\",16,12,\"log\",6]");
    cr_expect_str_eq(asked(limited, ".explained[].flips | " FLIPS), "limit-min=17 growth-limit=2");
}

Test(explain, finds_the_smallest_change_either_way)
{
    cr_expect_str_eq(asked(TINY " leaf", ".explained[].flips | " FLIPS), "hot-count=999 cold-threshold=76");
    cr_expect_str_eq(asked(TINY " log", ".explained[].flips[0:1] | " FLIPS), "cold-threshold=20");
    cr_expect_str_eq(asked(TINY " log --policy none --set cleanup=0", ".explained[].flips"), "[]");
    cr_expect_str_eq(asked(TINY " leaf --policy hottest:max-depth=1", ".explained[].flips[0:1] | " FLIPS),
                     "hot-count=1001");
}

Test(explain, a_change_for_the_clean_up_is_just_past_its_cost)
{
    const char *arguments = TINY " leaf --policy none --set hot-callsite-threshold=10";
    cr_expect_str_eq(asked(arguments, ".explained[] | .outcome"), "called");
    const char *value = asked(
        arguments, ".explained[].cleanup_flips[] | select(.parameter == \"hot-callsite-threshold\") | .to");
    for (int less = 0; less < 2; less++)
        cr_expect_str_eq(shell_ok("inlinesim run " TINY
                                  " --policy none:hot-callsite-threshold=$((%s - %d)) --format json | "
                                  "jq -j '.cleanup_decisions[] | select(.callee == \"leaf\") | .inlined'",
                                  value, less),
                         less ? "false" : "true");
}

static bool inlines(const struct runner *runner, const char *context)
{
    const struct plan *plan = runner->plan;
    for (uint32_t site = 0; site < plan->site_count; site++) {
        g_autofree char *text = site_context(plan, site, callee_name(plan, plan->sites[site].callee));
        if (plan->sites[site].state == SITE_INLINED && g_str_equal(text, context))
            return true;
    }
    return false;
}

static unsigned check_flips(struct runner *runner, const struct explanation *explanation)
{
    const struct what_ifs *what_ifs = &explanation->what_ifs[WHAT_IF_POLICY];
    g_autoptr(Runner) again = runner_new(runner->testbed);
    struct error err;
    for (unsigned i = 0; i < what_ifs->count; i++) {
        struct setting setting = runner->setting;
        setting.values[what_ifs->found[i].param] = what_ifs->found[i].to;
        cr_assert(runner_run(again, &setting, &err));
        cr_expect_eq(inlines(again, what_ifs->found[i].context), explanation->outcome->inliner != BY_POLICY,
                     "%s under %s", what_ifs->found[i].context, keep(setting_spec(&setting)));
    }
    return what_ifs->count;
}

Test(explain, every_flip_on_random_programs_holds_in_a_fresh_run)
{
    static const char *const specs[] = {"priority", "replay", "hottest"};
    unsigned checked = 0;
    for (unsigned seed = 0; seed < 12; seed++) {
        struct random_program program = random_program(seed, 10, seed % 2);
        g_autoptr(Testbed) testbed = testbed_of(program.profile, program.functions);
        g_autoptr(Runner) runner = runner_new(testbed);
        runner->detail = DETAIL_ALL;
        run_spec(runner, specs[seed % 3]);
        g_autoptr(Outcomes) outcomes = outcomes_new(runner);
        struct error err;
        g_autoptr(Query) query = query_run(outcomes, "*", &err);
        g_autoptr(ExplanationArray) all =
            explain_matches(outcomes, query->matches->at, MIN(query->matches->len, 6), true);
        for (guint i = 0; i < all->len; i++)
            checked += check_flips(runner, &all->at[i]);
    }
    cr_expect_gt(checked, 50);
}

Test(explain, a_wrapper_without_samples_is_why_its_callee_was_not_reached)
{
    const char *path =
        scratch_file("a.prof", "[main]:10:1\n 1: 10\n[main:1 @ wrapper:1 @ hot]:900:90\n 1: 900\n");
    static const char *const queries[] = {"hot", "'[main:1 @ wrapper:1 @ hot]:900:90'"};
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++)
        expect_contains(shell_ok("inlinesim explain %s %s", path, queries[i]),
                        "not reached from main, since the policy left main:1 @ wrapper (no-context): wrapper "
                        "has no samples of its own");
}

Test(explain, takes_a_function_a_site_or_a_context)
{
    static const char *const cases[][2] = {
        {"log", "main:2 @ log"},
        {"' main:2 '", "main:2 @ log"},
        {"'main @ wrapper @ loop'", "wrapper:1 @ loop"},
        {"wrapper:1@loop:3@leaf", "loop:3 @ leaf"},
        {"'l*'", "loop:3 @ leaf, main:2 @ log, wrapper:1 @ loop"},
        {"'l*' --only inlined", "main:2 @ log"},
        {"main", "main:2 @ log, main:1 @ wrapper"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_str_eq(asked(keep(g_strconcat(TINY " --no-flip ", cases[i][0], NULL)),
                               "[.explained[].context] | join(\", \")"),
                         cases[i][1]);
}

Test(explain, takes_demangled_names_and_source_lines)
{
    const char *path = scratch_file(
        "a.prof",
        "main:900:1\n 1: _ZN2ns3BoxIiE3getEv:400\n  1: 400\n 2: _ZN2ns3BoxIcE3getEv:300\n  1: 300\n");
    static const char *const cases[][2] = {{"get", "2"},
                                           {"Box::get", "2"},
                                           {"ns::Box::get", "2"},
                                           {"'*::g?t'", "2"},
                                           {"'ns::Box<int>::get()'", "1"},
                                           {"'*<char>*'", "1"},
                                           {"_ZN2ns3BoxIiE3getEv", "1"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_str_eq(
            asked(keep(g_strdup_printf("%s --no-flip %s", path, cases[i][0])), ".calls | length"),
            cases[i][1], "%s", cases[i][0]);

    const char *place = shell_ok(
        "inlinesim run " DATASET("stb") " --format json | jq -j 'first(.decisions[] | select(.inlined)) | "
                                        "\"\\(.file | split(\"/\") | last):\\(.line)\"'");
    cr_expect_str_eq(asked(keep(g_strdup_printf(DATASET("stb") " --no-flip %s", place)),
                           "[.calls[] | \"\\(.file | split(\"/\") | last):\\(.line)\"] | unique[]"),
                     place);
}

Test(explain, a_near_miss_gets_suggestions)
{
    static const char *const cases[][2] = {{"wraper", "nearest:\n  wrapper"},
                                           {"LEAF", "nearest:\n  leaf"},
                                           {"'main:1 @ lop'", "  loop"},
                                           {"main:7", "calls are:\n  :2 @ log\n  :1 @ wrapper"},
                                           {"''", "give a function"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct output result = shell("inlinesim explain " TINY " %s", cases[i][0]);
        cr_expect_eq(result.status, 1);
        expect_contains(result.err, cases[i][1]);
    }
    cr_expect_eq(shell("inlinesim explain " TINY).status, 2);
}

Test(explain, odd_names_can_be_asked_for_and_stay_text)
{
    const char *path = profile_with_odd_names();
    cr_expect_str_eq(shell_ok("inlinesim explain %s --format json -- '-[Pen move:]' | jq -j '.explained[] | "
                              ".context, \" \", .count'",
                              path),
                     "-[Shape draw:at:]:2 @ -[Pen move:] 30");
    const char *text = shell_ok("inlinesim explain %s main", path);
    cr_expect(g_utf8_validate(text, -1, NULL) && !strchr(text, '\033'));
}

Test(explain, works_on_a_deep_context_and_a_wide_call)
{
    cr_expect_str_eq(asked(keep(g_strconcat(profile_with_deep_context(30000), " f29999 --no-flip", NULL)),
                           ".explained[].blocked_by.context"),
                     "f29997:1 @ f29998");
    cr_expect_str_eq(asked(keep(g_strconcat(profile_with_many_targets(50000), " t41 --no-flip", NULL)),
                           ".explained[] | [.context, .count, .outcome]"),
                     "[\"main:1 @ t41\",42,\"called\"]");
}

Test(explain, a_call_to_another_module_can_be_flipped_at_the_link)
{
    scratch_file("p", "x:9:1\n 1: 9\n");
    scratch_file("f", g_strdelimit((char *)keep(g_strdup(
                                       "{'format': 'inlinesim-facts', 'version': 2, 'modules': [{'stage': "
                                       "'thin-prelink', 'functions': ["
                                       "{'name': 'far', 'size': 50, 'variants': [{'cost': 260, 'straight': "
                                       "false}]}]}, {'stage': 'thin-prelink', 'functions': ["
                                       "{'name': 'main', 'size': 5, 'calls': [{'callee': 'far', 'offset': "
                                       "1}, {'callee': 'far', 'offset': 2}]},"
                                       "{'name': 'far', 'linkage': 'declared', 'same_as': 0}]}]}")),
                                   "'", '"'));
    expect_contains(shell_ok("inlinesim explain $T/p --program $T/f main:1"),
                    "--set inline-threshold=261 (now 225)");
}
