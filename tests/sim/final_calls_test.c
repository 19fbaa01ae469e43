#include "sim/analysis/final_calls.h"
#include "sim/analysis/frames.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

/* Each as "context fate/turns", hottest first. */
static const char *listed(const char *profile, const char *program, const char *spec)
{
    g_autoptr(Testbed) testbed = testbed_of(profile, program);
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->detail = DETAIL_ALL;
    run_spec(runner, spec);
    g_autoptr(Outcomes) outcomes = outcomes_new(runner);
    g_autoptr(FinalCallArray) calls = final_calls(outcomes);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < calls->len; i++) {
        const struct final_call *call = &calls->at[i];
        const struct listed_decision *last = call->last;
        g_autofree char *context =
            site_context(last->plan, last->decision.site, callee_name(last->plan, last->decision.callee));
        g_string_append_printf(text, "%s %s/%u; ", context, fate_word(call->fate), call->decisions);
    }
    return keep(g_string_free(text, FALSE));
}

Test(final_calls, two_decisions_on_a_call_make_one_row)
{
    const char *profile = "[main]:1000:1\n 1: 1000\n 2: 900\n 3: 50\n[main:1 @ hot]:1000:1000\n 1: 1000\n"
                          "[main:2 @ big]:900:900\n 1: 900\n[main:3 @ small]:50:50\n 1: 50\n";
    const char *program =
        "{'name': 'main', 'size': 50, 'calls': [{'callee': 'hot', 'offset': 1, 'cost': 100},"
        " {'callee': 'big', 'offset': 2, 'cost': 9000}, {'callee': 'small', 'offset': 3, 'cost': 10}]},"
        "{'name': 'big', 'size': 900}, {'name': 'hot', 'size': 22}, {'name': 'small', 'size': 2}";
    cr_expect_str_eq(listed(profile, program, "priority:hot-count=100,inline-size=0"),
                     "main:1 @ hot policy/1; main:2 @ big called/2; main:3 @ small cleanup/2; ");
}

/* The loader gives main a copy of mid with the call inlined. mid's own body keeps the call, and then goes. */
Test(final_calls, a_refusal_in_a_body_that_goes_is_not_the_last_word)
{
    const char *profile = "[main]:1000:1\n 1: 1000\n[main:1 @ mid]:1000:1000\n 1: 1000\n"
                          "[main:1 @ mid:1 @ leaf]:900:900\n 1: 900\n";
    const char *program =
        "{'name': 'main', 'size': 50, 'calls': [{'callee': 'mid', 'offset': 1, 'cost': 100}]},"
        "{'name': 'mid', 'size': 9, 'calls': [{'callee': 'leaf', 'offset': 1, 'cost': 1000}]},"
        "{'name': 'idle', 'size': 9, 'calls': [{'callee': 'leaf', 'offset': 1, 'cost': 1000}]},"
        "{'name': 'leaf', 'size': 200}";
    const char *dropped = listed(profile, program, "priority:hot-count=100,gc-sections=1");
    expect_contains(dropped, "main:1 @ mid:1 @ leaf policy/1; ");
    expect_contains(dropped, "; mid:1 @ leaf copies/1; ");
    expect_contains(dropped, "; idle:1 @ leaf removed/1; ");
    const char *kept = listed(profile, program, "priority:hot-count=100,gc-sections=0");
    expect_contains(kept, "; mid:1 @ leaf called/1; ");
    expect_contains(kept, "; idle:1 @ leaf called/1; ");
}

Test(final_calls, the_notebook_and_dot_show_the_link)
{
    const char *inputs = "datasets/mawk --program datasets/mawk/O3-facts.json.gz";
    shell_ok("inlinesim notebook %s -j 1 --vary hot-percentile=99 --vary growth-limit=12 -o $T", inputs);
    const char *settled = shell_ok("cut -d , -f 4,5 $T/calls.csv | sort -u");
    expect_contains(settled, "\npolicy,link");
    expect_contains(settled, "\ncleanup,link");
    const char *arrows = shell_ok("inlinesim dot %s --nodes 300 | gvpr 'E[$.label == \"*at the link\"] "
                                  "{ print($.tooltip); }' | sort -u",
                                  inputs);
    cr_expect_str_eq(arrows, "inlined by the clean-up\ninlined by the policy\nstays a call\n");
}
