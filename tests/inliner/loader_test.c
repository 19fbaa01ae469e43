/* LLVM's two inliners on cases that can be worked out on paper. */
#include "inliner/loader/context_tracker.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static const char *inlined(const char *profile, const char *functions, const char *spec)
{
    g_autoptr(Testbed) testbed = testbed_of(profile, functions);
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, spec);
    return inlinings(runner);
}

#define expect_inlined(profile, functions, spec, want)                                                       \
    cr_expect_str_eq(inlined(profile, functions, spec), want, "%s gave \"%s\"", spec,                        \
                     inlined(profile, functions, spec))

static const char fan[] = "{'name': 'main', 'size': 10, 'calls': ["
                          " {'callee': 'a', 'offset': 1, 'cost': 100, 'growth': 10},"
                          " {'callee': 'b', 'offset': 2, 'cost': 100, 'growth': 10},"
                          " {'callee': 'c', 'offset': 3, 'cost': 44, 'growth': 10, 'block': 1}]},"
                          "{'name': 'a', 'size': 12}, {'name': 'b', 'size': 12}, {'name': 'c', 'size': 12}";
static const char fan_profile[] =
    "[main]:1:1\n 0: 1\n[main:1 @ a]:50:50\n 0: 50\n[main:2 @ b]:90:90\n 0: 90\n[main:3 @ c]:2:2\n 0: 2\n";

Test(loader, priority_is_hot_above_the_count_and_cheap_below_the_threshold)
{
    expect_inlined(fan_profile, fan, "priority:hot-count=49", "main:2 @ b; main:1 @ a; main:3 @ c");
    expect_inlined(fan_profile, fan, "priority:hot-count=50", "main:2 @ b; main:3 @ c");
    expect_inlined(fan_profile, fan, "priority:hot-count=50,cold-threshold=44", "main:2 @ b");
    expect_inlined(fan_profile, fan, "priority:hot-count=50,inline-size=0", "main:2 @ b");
    expect_inlined(fan_profile, fan, "none", "");
}

Test(loader, the_last_inlining_may_pass_the_growth_limit)
{
    expect_inlined(fan_profile, fan, "priority:hot-count=1,growth-limit=2,limit-min=0", "main:2 @ b");
    expect_inlined(fan_profile, fan, "priority:hot-count=1,growth-limit=2,limit-min=21",
                   "main:2 @ b; main:1 @ a");
    expect_inlined(fan_profile, fan, "priority:hot-count=1,limit-max=20,limit-min=0", "main:2 @ b");
}

Test(loader, from_llvm_23_on_probes_count_towards_the_growth_limit)
{
    static const char modules[] =
        "{'probes': true, 'functions': [{'name': 'main', 'size': 10, 'checksum': '7', 'blocks': [[10, 1, 2]],"
        " 'calls': [{'callee': 'a', 'probe': 3}, {'callee': 'a', 'probe': 4}]},"
        "{'name': 'a', 'size': 12, 'checksum': '7', 'blocks': [[12, 1, 2, 3]]}]}";
    static const char profile[] = "[main]:1:1\n 1: 1\n !CFGChecksum: 7\n"
                                  "[main:3 @ a]:90:90\n 1: 90\n !CFGChecksum: 7\n"
                                  "[main:4 @ a]:50:50\n 1: 50\n !CFGChecksum: 7\n";
    /* One inlining takes main from 10 to 20 instructions, or with probes from 12 to 25. */
    static const struct {
        const char *spec, *want;
    } cases[] = {{"llvm-version=22,growth-limit=1,limit-min=21", "main:3 @ a; main:4 @ a"},
                 {"llvm-version=23,growth-limit=1,limit-min=25", "main:3 @ a"},
                 {"llvm-version=23,growth-limit=1,limit-min=26", "main:3 @ a; main:4 @ a"},
                 {"llvm-version=22,growth-limit=1,limit-min=11", "main:3 @ a"},
                 {"llvm-version=23,growth-limit=1,limit-min=12", ""}};
    g_autoptr(Testbed) testbed = testbed_of_modules(profile, modules);
    g_autoptr(Runner) runner = runner_new(testbed);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        run_spec(runner, keep(g_strconcat("priority:hot-count=1,", cases[i].spec, NULL)));
        cr_expect_str_eq(inlinings(runner), cases[i].want, "%s gave \"%s\"", cases[i].spec,
                         inlinings(runner));
    }
}

Test(loader, replay_takes_a_whole_hot_block_and_the_last_block_first)
{
    expect_inlined(fan_profile, fan, "replay:hot-count=90", "main:3 @ c; main:1 @ a; main:2 @ b");
    expect_inlined(fan_profile, fan, "replay:hot-count=90,inline-size=0", "main:1 @ a; main:2 @ b");
    expect_inlined(fan_profile, fan, "replay:hot-count=91,inline-size=0", "");
}

Test(loader, contexts_that_are_not_inlined_add_up_in_their_function)
{
    static const char functions[] =
        "{'name': 'main', 'size': 9, 'calls': [{'callee': 'f', 'offset': 1}, {'callee': 'f', 'offset': 2}]},"
        "{'name': 'f', 'size': 9, 'attributes': ['noinline'], 'calls': [{'callee': 'g', 'offset': 1, 'cost': "
        "99}]},"
        "{'name': 'g', 'size': 30}";
    static const char contexts[] = "[main]:1:1\n 0: 1\n[main:1 @ f]:1:1\n 0: 1\n[main:2 @ f]:1:1\n 0: 1\n"
                                   "[main:1 @ f:1 @ g]:30:30\n 0: 30\n[main:2 @ f:1 @ g]:40:40\n 0: 40\n";
    static const char nested[] = "main:99:1\n 1: f:31\n  1: g:30\n   0: 30\n 2: f:41\n  1: g:40\n   0: 40\n";
    expect_inlined(contexts, functions, "llvm:hot-count=69", "f:1 @ g");
    expect_inlined(contexts, functions, "llvm:hot-count=70", "");
    expect_inlined(nested, functions, "llvm:hot-count=70", "f:1 @ g");
    expect_inlined(nested, functions, "llvm:hot-count=70,merge-inlinee=0", "");
}

Test(loader, a_mark_beats_the_cost_until_merging_voids_it)
{
    static const char functions[] =
        "{'name': 'main', 'size': 9, 'calls': [{'callee': 'f', 'offset': 1, 'verdict': 'never'}]},"
        "{'name': 'f', 'size': 9, 'calls': [{'callee': 'g', 'offset': 1, 'cost': 5000}]}, {'name': 'g', "
        "'size': 999}";
    static const char marked[] = "f:9:1\n 1: g:9\n  0: 9\n  !Attributes: 2\n";
    expect_inlined(marked, functions, "llvm", "f:1 @ g");
    expect_inlined(marked, functions, "llvm:use-preinliner=0", "");
    expect_inlined(keep(g_strconcat(marked, "main:9:1\n 1: f:9\n  0: 9\n", NULL)), functions, "llvm", "");
}

Test(loader, an_indirect_call_is_promoted_for_its_major_targets)
{
    static const char functions[] =
        "{'name': 'main', 'size': 9, 'calls': [{'kind': 'indirect', 'offset': 1}]},"
        "{'name': 'a', 'size': 30}, {'name': 'b', 'size': 30}, {'name': 'c', 'size': 30}";
    static const char profile[] = "[main]:1:1\n 0: 1\n[main:1 @ a]:51:51\n 0: 51\n[main:1 @ b]:25:25\n 0: "
                                  "25\n[main:1 @ c]:24:24\n 0: 24\n";
    expect_inlined(profile, functions, "llvm:hot-count=2", "main:1 @ a; main:1 @ b");
    expect_inlined(profile, functions, "llvm:hot-count=2,icp-relative-hotness=24",
                   "main:1 @ a; main:1 @ b; main:1 @ c");
    expect_inlined(profile, functions, "llvm:hot-count=2,icp-max=1", "main:1 @ a");

    /* At exactly the hot count, b is promoted but gets the cold threshold: 9 + 5 + 28 + 5 instructions. */
    g_autoptr(Testbed) testbed = testbed_of(profile, functions);
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "llvm:hot-count=25");
    cr_expect(runner->totals.inlined == 1 && runner->totals.promoted == 2);
    cr_expect_eq(runner->plan->functions[0].size, 47);
}

Test(loader, a_call_without_a_probe_is_found_only_in_a_context_sensitive_profile)
{
    static const char functions[] =
        "{'name': 'main', 'size': 9, 'calls': [{'callee': 'f', 'probe': 2, 'stray': true}]},"
        "{'name': 'f', 'size': 3, 'linkage': 'local'}";
    static const char contexts[] =
        "[main]:9:1\n 1: 9\n !CFGChecksum: 1\n[main:2 @ f]:9:9\n 1: 9\n !CFGChecksum: 2\n";
    expect_inlined(contexts, functions, "llvm", "main:2 @ f");
    expect_inlined("main:18:1\n 1: 9\n 2: f:9\n  1: 9\n  !CFGChecksum: 2\n !CFGChecksum: 1\n", functions,
                   "llvm", "");
    expect_inlined(contexts, functions, "cluster", "");
}

static uint64_t total_in_trie(struct context_tracker *tracker)
{
    g_autoptr(Uint32Array) nodes = array_new(Uint32Array);
    uint64_t total = 0;
    tracker_children(tracker, ROOT_CONTEXT, nodes);
    for (guint i = 0; i < nodes->len; i++) {
        total += tracker_samples(tracker, nodes->at[i]).total;
        tracker_children(tracker, nodes->at[i], nodes);
    }
    return total;
}

static uint64_t samples_lost_by_merging(const char *text)
{
    struct profile *profile = profile_of(text);
    struct context_tracker *tracker = tracker_new(profile);
    uint64_t before = total_in_trie(tracker), in_bases = 0;
    for (uint32_t name = 0; name < profile->name_count; name++) {
        uint32_t base = tracker_base(tracker, name);
        in_bases += base == NONE ? 0 : tracker_samples(tracker, base).total;
    }
    cr_expect_eq(total_in_trie(tracker), in_bases, "a context was left unmerged in:\n%s", text);
    tracker_free(tracker);
    profile_free(profile);
    return before - in_bases;
}

Test(loader, merging_conserves_samples_but_for_llvms_own_loss)
{
    for (unsigned seed = 0; seed < 200; seed++)
        cr_expect_eq(samples_lost_by_merging(random_program(seed, 3 + (seed % 10), false).profile), 0,
                     "seed %u", seed);
    cr_expect_eq(
        samples_lost_by_merging("[f]:1:1\n 0: 1\n[f:1 @ f]:20:1\n 0: 20\n[f:1 @ f:1 @ f]:300:1\n 0: 300\n"),
        300);
}

Test(loader, the_order_of_records_changes_nothing)
{
    for (unsigned seed = 0; seed < 60; seed++) {
        struct random_program program = random_program(seed, 3 + (seed % 10), false);
        g_auto(GStrv) contexts = g_strsplit(program.profile + 1, "[", -1);
        g_autoptr(GString) reversed = g_string_new(NULL);
        for (guint i = g_strv_length(contexts); i-- > 0;)
            g_string_append_printf(reversed, "[%s", contexts[i]);
        for (size_t p = 0; policies[p]; p++)
            cr_expect_str_eq(inlined(program.profile, program.functions, policies[p]->name),
                             inlined(reversed->str, program.functions, policies[p]->name), "%s, seed %u",
                             policies[p]->name, seed);
    }
}
