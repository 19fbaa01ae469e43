/* The CGSCC inliner and the estimate, on paper. */
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <omp.h>

/* "callee cost/threshold yes; ..." for each call that the CGSCC inliner judged. */
static const char *judged(const char *profile, const char *functions, const char *parameters)
{
    g_autoptr(Testbed) testbed = testbed_of(profile, functions);
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->detail = DETAIL_ALL;
    run_spec(runner, keep(g_strconcat("none:hot-count=100,cold-count=1,", parameters, NULL)));
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < expanded_plan(runner->pipeline)->decisions->len; i++) {
        const struct decision *decision = &expanded_plan(runner->pipeline)->decisions->at[i];
        g_string_append_printf(text, "%s%s", i ? "; " : "", plan_facts(runner->plan, decision->callee)->name);
        if (decision->cost != NO_FIGURE)
            g_string_append_printf(text, " %" PRId64 "/%" PRId64, decision->cost, decision->threshold);
        g_string_append_printf(text, " %s", reason_name(decision->reason));
    }
    return keep(g_string_free(text, FALSE));
}

Test(cgscc, each_kind_of_call_has_its_threshold)
{
    static const char branchy[] = "'variants': [{'cost': 300, 'straight': false}]";
    static const struct {
        unsigned count;
        const char *call, *callee, *parameters, *want;
    } cases[] = {
        {100, "", branchy, "", "f 300/3000 hot"},
        {100, "", branchy, "hot-callsite-threshold=300", "f 300/300 too-costly"},
        {99, "", branchy, "", "f 300/225 too-costly"},
        {99, "", branchy, "inline-threshold=301", "f 300/301 cheap"},
        {1, "", branchy, "", "f 300/45 too-costly"},
        {99, "", "'variants': [{'cost': 300, 'straight': true}]", "", "f 300/337 cheap"},
        {99, "", "'attributes': ['inlinehint'], 'variants': [{'cost': 300, 'straight': false}]", "",
         "f 300/325 cheap"},
        {99, "", "'attributes': ['cold'], 'variants': [{'cost': 300}]", "", "f 300/45 too-costly"},
        {100, ", 'dead_end': true", branchy, "", "f 300/0 too-costly"},
        {100, ", 'dead_end': true", "'variants': [{'cost': 0}]", "", "f 0/0 too-costly"},
        {99, "", "'linkage': 'local', 'variants': [{'cost': 9000, 'straight': false}]", "",
         "f -6000/225 last-call"},
        {1, "", "'linkage': 'local', 'variants': [{'cost': 9000}]", "", "f 9000/45 too-costly"},
        {1, "", "'attributes': ['alwaysinline']", "", "f always-inline"},
        {100, "", "'attributes': ['noinline']", "", "f never"},
        {100, "", branchy, "cleanup=0", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *got = judged(
            keep(g_strdup_printf("main:500:1\n 1: %u f:%u\n", cases[i].count, cases[i].count)),
            keep(g_strdup_printf("{'name': 'main', 'size': 9, 'calls': [{'callee': 'f', 'offset': 1%s}]},"
                                 "{'name': 'f', 'size': 70, %s}",
                                 cases[i].call, cases[i].callee)),
            cases[i].parameters);
        cr_expect_str_eq(got, cases[i].want, "case %zu gave \"%s\"", i, got);
    }
}

Test(cgscc, an_unsampled_function_is_cold_only_if_the_profile_is_accurate)
{
    static const char functions[] =
        "{'name': 'idle', 'size': 9, 'calls': [{'callee': 'f', 'offset': 1}]},"
        "{'name': 'f', 'size': 70, 'variants': [{'cost': 100, 'straight': false}]}";
    cr_expect_str_eq(judged("other:9:1\n 1: 9\n", functions, ""), "f 100/225 cheap");
    cr_expect_str_eq(judged("other:9:1\n 1: 9\n", functions, "profile-sample-accurate=1"),
                     "f 100/45 too-costly");
}

Test(cgscc, a_callee_costs_what_was_inlined_into_it_unless_that_is_deferred)
{
    static const char format[] =
        "{'name': 'top', 'size': 9, 'calls': [{'callee': 'mid', 'offset': 1}]},"
        "{'name': 'mid', 'size': 9, 'linkage': '%s', 'variants': [{'cost': 100, 'straight': false}],"
        " 'calls': [{'callee': 'low', 'offset': 1}]},"
        "{'name': 'low', 'size': 70, 'variants': [{'cost': 200, 'straight': false}]}";
    cr_expect_str_eq(judged("x:1:1\n 1: 1\n", keep(g_strdup_printf(format, "external")), ""),
                     "low 200/225 cheap; mid 300/225 too-costly");
    cr_expect_str_eq(judged("x:1:1\n 1: 1\n", keep(g_strdup_printf(format, "once")), ""),
                     "low 200/225 deferred; mid 100/225 cheap; low 200/225 cheap");
}

Test(cgscc, a_build_without_a_profile_defers_only_if_it_is_compiled_for_profiling)
{
    g_autoptr(Testbed) testbed = testbed_of(
        "x:1:1\n 1: 1\n",
        "{'name': 'top', 'size': 9, 'calls': [{'callee': 'mid', 'offset': 1}]},"
        "{'name': 'mid', 'size': 9, 'linkage': 'once', 'variants': [{'cost': 100, 'straight': false}],"
        " 'calls': [{'callee': 'low', 'offset': 1}]},"
        "{'name': 'low', 'size': 70, 'variants': [{'cost': 200, 'straight': false}]}");
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->detail = DETAIL_ALL;
    for (int profiling = 0; profiling < 2; profiling++) {
        struct error err;
        runner->profiling_flags = profiling;
        cr_assert(runner_run_baseline(runner, &testbed->usual_setting, &err));
        cr_expect_eq(expanded_plan(runner->pipeline)->decisions->at[0].reason,
                     profiling ? REASON_DEFERRED : REASON_CHEAP);
    }
}

Test(cgscc, three_rules_begin_with_llvm_21)
{
    g_autoptr(Testbed) lines = testbed_of("main:9:1\n 1: 9\n", NULL);
    g_autoptr(Testbed) probes = testbed_of("main:9:1\n 1: 9\n !CFGChecksum: 7\n", NULL);
    struct setting setting = setting_default(&policy_llvm);
    setting.values[P_LTO] = LTO_FULL;
    for (int release = 19; release <= 22; release++) {
        setting.values[P_LLVM_VERSION] = release;
        const struct rules by_line = rules_resolve(lines->graph, setting.values),
                           by_probe = rules_resolve(probes->graph, setting.values);
        cr_expect_eq(by_line.infers_flow, release >= 21);
        cr_expect_eq(build_leaves_hot_calls(&by_line.build), release >= 21);
        cr_expect_eq(rules_flag(&by_probe, P_SALVAGE_UNUSED), release >= 21);
    }
}

Test(cgscc, an_indirect_call_is_promoted_when_it_is_hot)
{
    static const char functions[] =
        "{'name': 'main', 'size': 9, 'calls': [{'kind': 'indirect', 'offset': 1}]},"
        "{'name': 'a', 'size': 9, 'variants': [{'cost': 50, 'straight': false}]}, {'name': 'b', 'size': 9}";
    cr_expect_str_eq(judged("main:200:1\n 1: 104 a:100 b:4\n", functions, ""), "a 50/3000 hot");
    cr_expect_str_eq(judged("main:200:1\n 1: 99 a:95 b:4\n", functions, ""), "");
}

#define DISPATCH                                                                                             \
    "{'name': 'dispatch', 'size': 9, 'linkage': 'once', 'attributes': ['noinline'], "                        \
    "'calls': [{'kind': 'indirect', 'offset': 1}]}"
#define USER(name) "{'name': '" name "', 'size': 9, 'calls': [{'callee': 'dispatch', 'offset': 1}]}"
#define TARGET "{'name': 'a', 'size': 9, 'variants': [{'cost': 50, 'straight': false}]}"
#define SAME_DISPATCH "]}, {'functions': [{'name': 'dispatch', 'linkage': 'once', 'same_as': 0}"

Test(cgscc, a_shared_body_is_promoted_only_in_the_module_that_has_the_target)
{
    static const char profile[] = "dispatch:200:1\n 1: 100 a:100\n";
    omp_set_num_threads(1); /* Both modules then use one cache. */
    cr_expect_str_eq(
        judged(profile, DISPATCH "," USER("main") "," TARGET SAME_DISPATCH "," USER("other"), ""),
        "a 50/3000 hot; dispatch never; dispatch never");
    cr_expect_str_eq(
        judged(profile, DISPATCH "," USER("main") SAME_DISPATCH "," USER("other") "," TARGET, ""),
        "dispatch never; a 50/3000 hot; dispatch never");
}

#define TARGETS                                                                                              \
    "{'name': 'main', 'size': 9, 'calls': [{'kind': 'indirect', 'offset': 1}]},"                             \
    "{'name': 'a', 'size': 9, 'variants': [{'cost': 1}]}, {'name': 'b', 'size': 9, 'variants': [{'cost': "   \
    "2}]},"                                                                                                  \
    "{'name': 'c', 'size': 9, 'variants': [{'cost': 3}]}, {'name': 'd', 'size': 9, 'variants': [{'cost': "   \
    "4}]}"

/* The callees of the CGSCC inliner's decisions, after LLVM's loader. */
static const char *promoted(const char *profile, const char *spec)
{
    g_autoptr(Testbed) testbed = testbed_of(profile, TARGETS);
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->detail = DETAIL_ALL;
    run_spec(runner, spec);
    const DecisionArray *decisions = expanded_plan(runner->pipeline)->decisions;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < decisions->len; i++)
        g_string_append(text, plan_facts(runner->plan, decisions->at[i].callee)->name);
    return keep(g_string_free(text, FALSE));
}

/* LLVM leaves such a call a value profile of a, marked as promoted, and of b and c. */
Test(cgscc, a_target_that_the_loader_promoted_takes_one_of_the_three_places)
{
    static const char profile[] =
        "[main]:20000:1\n 1: 20000 a:19000 b:500 c:300 d:200\n[main:1 @ a]:19000:19000\n 0: 19000\n";
    cr_expect_str_eq(promoted(profile, "llvm:hot-count=100"), "bc");
    cr_expect_str_eq(promoted(profile, "llvm:hot-count=100,icp-max=4"), "bcd");
}

Test(cgscc, targets_are_counted_by_the_record_and_not_by_their_contexts)
{
    cr_expect_str_eq(
        promoted("[main]:200:1\n 1: 104 a:100 b:4\n[main:1 @ b]:900:900\n 0: 900\n", "none:hot-count=100"),
        "a");
}

/* The estimate with the constants taken out again, in hundreds of bytes. */
static double bytes_of(const char *facts, const char *spec)
{
    scratch_file("facts", g_strdelimit((char *)keep(g_strdup(facts)), "'", '"'));
    const json_t *result = shell_json(
        "inlinesim run <(printf 'main:9:1\\n 1: 9\\n') --program $T/facts --policy %s --format json", spec);
    double sum = 0,
           total = json_number_value(json_object_get(json_object_get(result, "summary"), "text_bytes"));
    const json_t *functions = json_object_get(result, "functions");
    for (size_t i = 0; i < json_array_size(functions); i++)
        sum += json_number_value(json_object_get(json_array_get(functions, i), "text_bytes"));
    cr_expect_float_eq(sum, total, (double)json_array_size(functions));
    return round(total / x86_weights.size[CODE_OWN] / 100);
}

Test(cgscc, the_linker_keeps_one_copy_of_what_is_used)
{
    /*
     * In hundreds of bytes: main 1, other 2, shared 4 in two modules, two statics of 8 and 16, and 32 unused.
     */
    static const char facts[] =
        "{'format': 'inlinesim-facts', 'version': 1, 'modules': ["
        "{'functions': [{'name': 'main', 'size': 9, 'bytes': 100, 'calls': [{'callee': 'shared'}, {'callee': "
        "'other'}, {'callee': 'step'}]},"
        " {'name': 'shared', 'size': 9, 'bytes': 400, 'linkage': 'once'}, {'name': 'step', 'size': 9, "
        "'bytes': 800, 'linkage': 'local'}]},"
        "{'functions': [{'name': 'other', 'size': 9, 'bytes': 200, 'calls': [{'callee': 'shared'}], 'refs': "
        "['table']},"
        " {'name': 'table', 'attributes': ['variable'], 'linkage': 'local', 'refs': ['step']},"
        " {'name': 'shared', 'size': 9, 'bytes': 400, 'linkage': 'once'}, {'name': 'step', 'size': 9, "
        "'bytes': 1600, 'linkage': 'local'},"
        " {'name': 'unused', 'size': 9, 'bytes': 3200}]}]}";
    cr_expect(bytes_of(facts, "none:cleanup=0") == 31);
    cr_expect(bytes_of(facts, "none:cleanup=0,gc-sections=0") == 63);
}

Test(cgscc, a_trivial_call_adds_only_what_its_callee_has_inlined)
{
    /* The bytes of main hold those of f already, so only g's 20 and 30 more for speed are new. */
    g_autoptr(Testbed) testbed = testbed_of(
        "x:1:1\n 1: 1\n",
        "{'name': 'main', 'size': 9, 'bytes': 1000, 'small_bytes': 400, 'calls': [{'callee': 'f', 'offset': "
        "1, 'folded': true}]},"
        "{'name': 'f', 'size': 9, 'bytes': 300, 'small_bytes': 100, 'calls': [{'callee': 'g', 'offset': 1}]},"
        "{'name': 'g', 'size': 9, 'bytes': 50, 'small_bytes': 20}");
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "none");
    const float *parts = runner->code[0].parts;
    cr_expect(parts[CODE_OWN] == 400 && parts[CODE_COPIED] == 20 && runner->code[0].copies == 20.0F / 32);
    cr_expect_eq(parts[CODE_PLAIN], 630, "%g", (double)parts[CODE_PLAIN]);
}

Test(cgscc, the_baseline_is_the_same_for_every_setting)
{
    g_autoptr(Testbed) testbed = testbed_of_dataset("toml");
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "llvm");
    const struct totals usual = runner->totals;
    run_spec(runner, "llvm:hot-percentile=90,inline-threshold=100");
    cr_expect_float_eq(runner->totals.text_bytes / (1 + runner->totals.bloat),
                       usual.text_bytes / (1 + usual.bloat), 2);
}

Test(cgscc, a_call_counts_once_where_contexts_were_cut_short)
{
    /* 70 calls to each of a, b and c, in contexts of at most two frames. */
    g_autoptr(Testbed) testbed =
        testbed_of("[main]:70:1\n 1: 70 a:70\n[main:1 @ a]:70:70\n 1: 70 b:70\n[a:1 @ b]:70:70\n 1: 70 "
                   "c:70\n[b:1 @ c]:70:70\n 1: 70\n",
                   "{'name': 'main', 'size': 9, 'calls': [{'callee': 'a', 'offset': 1}]}, {'name': 'a', "
                   "'size': 9, 'calls': "
                   "[{'callee': 'b', 'offset': 1}]}, {'name': 'b', 'size': 9, 'calls': [{'callee': 'c', "
                   "'offset': 1}]}, {'name': 'c', 'size': 9}");
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "none:cleanup=0");
    cr_expect_eq(runner->totals.calls, 210);
    run_spec(runner, "none:hot-count=1");
    cr_expect_eq(runner->totals.calls, 0);
}

/* f has a block with lines 1 and 2, in two contexts. Its call is hot from a count of 100. */
static const char *judged_after_merging(unsigned first, unsigned second)
{
    return judged(
        keep(g_strdup_printf("[a:1 @ f]:80:1\n 1: 60\n 2: 20 g:20\n[b:1 @ f]:80:1\n 1: %u\n 2: %u g:%u\n",
                             first, second, second)),
        "{'name': 'f', 'size': 9, 'blocks': [[9, 1, 2]], 'calls': [{'callee': 'g', 'offset': 2, 'block': "
        "0}]},"
        "{'name': 'g', 'size': 9, 'variants': [{'cost': 300, 'straight': false}]}",
        "");
}

Test(cgscc, a_block_takes_its_greatest_count_after_contexts_are_merged)
{
    /* The greatest counts add up to 120 here, and those of the lines to 99 and 80. */
    cr_expect_str_eq(judged_after_merging(39, 60), "g 300/225 too-costly");
    cr_expect_str_eq(judged_after_merging(40, 60), "g 300/3000 hot");
    cr_expect_str_eq(judged_after_merging(1, 80), "g 300/3000 hot");
}

Test(cgscc, no_depth_of_inlining_loses_code)
{
    enum { DEPTH = 60 };
    GString *functions =
        g_string_new("{'name': 'main', 'size': 9, 'bytes': 100, 'calls': [{'callee': 'f1'}]}");
    for (int i = 1; i <= DEPTH; i++)
        g_string_append_printf(
            functions,
            ", {'name': 'f%d', 'size': 9, 'bytes': 100, 'linkage': 'local', 'calls': [{'callee': 'f%d'}]}", i,
            i + 1);
    g_autoptr(Testbed) testbed = testbed_of("x:1:1\n 1: 1\n", keep(g_string_free(functions, FALSE)));
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "none");
    cr_expect_eq(runner->code[0].copies, (float)DEPTH);
    cr_expect_eq(runner->code[0].parts[CODE_COPIED], DEPTH * 100);
}

/* The bytes that compiling `warm` for speed adds, beside so many hotter records. */
static float added_for_speed(unsigned hot_records)
{
    GString *profile = g_string_new("warm:300:300\n 1: 300\nbusy:1:1\n");
    for (unsigned i = 1; i <= hot_records; i++)
        g_string_append_printf(profile, " %u: 90000\n", i);
    g_string_append(profile, "idle:1:1\n");
    for (unsigned i = 1; i <= 5000; i++)
        g_string_append_printf(profile, " %u: 1\n", i);
    g_autoptr(Testbed) testbed = testbed_of(keep(g_string_free(profile, FALSE)),
                                            "{'name': 'warm', 'size': 9, 'bytes': 500, 'small_bytes': 100}");
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "llvm");
    return runner->code[0].parts[CODE_WARM];
}

Test(cgscc, with_a_large_working_set_only_hot_code_is_compiled_for_speed)
{
    cr_expect_eq(added_for_speed(12000), 400);
    cr_expect_eq(added_for_speed(13000), 0);
}
