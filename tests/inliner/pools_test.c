/* Pools only make merging faster, so a run must be the same with and without them. */
#include "callgraph/graph/pools.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static void describe_plan(GString *out, const struct plan *plan)
{
    for (guint i = 0; i < plan->decisions->len; i++) {
        const struct decision *decision = &plan->decisions->at[i];
        g_string_append_printf(out, "%u %u %lu %d\n", decision->site, decision->callee, decision->count,
                               decision->reason);
    }
    for (uint32_t site = 0; site < plan->site_count; site++)
        g_string_append_printf(out, "%u ", plan->sites[site].count);
    for (uint32_t f = 0; f < plan->graph->program->function_count; f++)
        g_string_append_printf(out, "%lu ", plan->functions[f].entry_count);
    for (guint i = 0; i < plan->import_requests->len; i++)
        g_string_append_printf(out, "%u ", plan->import_requests->at[i].name);
}

static GString *describe_run(struct testbed *testbed, const char *spec)
{
    g_autoptr(Runner) runner = runner_new(testbed);
    GString *out = g_string_new(NULL);
    run_spec(runner, spec);
    describe_plan(out, runner->plan);
    describe_plan(out, expanded_plan(runner->pipeline));
    g_string_append_printf(out, "%a %a", runner->totals.text_bytes, runner->totals.instructions);
    return out;
}

/* Gives whether any name has a pool, when every name that can have one does. */
static bool expect_same(struct testbed *testbed, const char *spec, const char *what)
{
    g_autoptr(Runner) first = runner_new(testbed);
    run_spec(first, spec);
    struct graph *graph = first->prepared->graph;
    g_clear_pointer(&graph->pools, pools_free);
    g_autoptr(GString) one_by_one = describe_run(testbed, spec);
    graph->pools = pools_new(graph, 1);
    g_autoptr(GString) pooled = describe_run(testbed, spec);
    cr_expect(g_string_equal(one_by_one, pooled), "%s differs with %s", what, spec);
    return graph->pools;
}

Test(pools, random_programs_run_the_same)
{
    static const char *const specs[] = {"priority", "priority:hot-count=100,growth-limit=2,limit-min=10",
                                        "replay:hot-count=400"};
    unsigned pooled = 0;
    for (unsigned seed = 0; seed < 300; seed++) {
        struct random_program program = random_program(seed, 6 + (seed % 20), false);
        g_autoptr(Testbed) testbed = testbed_of(program.profile, program.functions);
        pooled +=
            expect_same(testbed, specs[seed % G_N_ELEMENTS(specs)], keep(g_strdup_printf("seed %u", seed)));
    }
    cr_expect_gt(pooled, 200);
}

Test(pools, real_programs_run_the_same)
{
    static const char *const names[] = {"ninja", "toml", "lua5.4"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(Testbed) testbed = testbed_of_dataset(names[i]);
        cr_expect(expect_same(testbed, "llvm", names[i]));
        cr_expect(expect_same(testbed, "llvm:hot-percentile=99.99,lto=thin", names[i]));
    }
}

Test(pools, a_long_run_is_a_few_pieces_with_the_right_sum)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 1; i <= 1000; i++)
        g_string_append_printf(text, "[main:%d @ leaf]:%d:1\n 1: %d\n", i, i, i);
    g_autoptr(Testbed) testbed = testbed_of(text->str, NULL);
    const struct pools *pools = testbed->graph->pools;
    uint32_t leaf = profile_find_name(testbed->profile, "leaf", 4);
    struct span all = testbed->profile->names[leaf].contexts;
    g_autoptr(Uint32Array) pieces = array_new(Uint32Array);
    pools_list_pieces(pools, leaf, (struct span){all.first + 63, 1000 - 63}, pieces);
    /* One context, 14 blocks of 64 and 5 of 8 */
    cr_expect_eq(pieces->len, 20);
    uint64_t total = 0;
    for (guint i = 0; i < pieces->len; i++)
        total += piece_of(testbed->profile, pools, pieces->at[i]).records[0].count;
    cr_expect_eq(total, (1000 * 1001 / 2) - (63 * 64 / 2));
}
