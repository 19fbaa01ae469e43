/* The plan keeps its sizes and counts right, whatever is done to it. */
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static void inline_at_random(struct plan *plan, GRand *random, unsigned times)
{
    for (unsigned i = 0; i < times; i++) {
        uint32_t site = (uint32_t)g_rand_int_range(random, 0, (gint32)plan->site_count);
        enum body body = g_rand_boolean(random) ? BODY_CURRENT : BODY_ORIGINAL;
        if (plan->sites[site].state != SITE_OPEN)
            continue;
        struct price price = plan_price(plan, site, body);
        int64_t before = plan->functions[plan_root(plan, site)].size;
        if (price.verdict == VERDICT_NEVER)
            continue;
        plan_inline(plan, site, body);
        cr_assert_eq(plan->functions[plan_root(plan, site)].size - before, price.growth);
    }
}

static void expect_consistent(const struct plan *plan)
{
    double all = 0, removed = 0;
    int64_t size = 0;
    for (uint32_t s = 0; s < plan->site_count; s++) {
        all += plan->sites[s].weight;
        removed += plan->sites[s].state == SITE_INLINED ? plan->sites[s].weight : 0;
    }
    for (uint32_t f = 0; f < plan->graph->program->function_count; f++)
        size += plan->functions[f].live ? plan->functions[f].size : 0;
    cr_assert(all == plan->calls && removed == plan->calls_removed && size == plan->size);
}

Test(plan, calls_are_conserved_and_rolling_back_restores_everything)
{
    for (unsigned seed = 0; seed < 150; seed++) {
        struct random_program program = random_program(seed, 3 + (seed % 10), seed % 2);
        g_autoptr(Testbed) testbed = testbed_of(program.profile, program.functions);
        g_autoptr(Runner) runner = runner_new(testbed);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        run_spec(runner, "none");
        struct plan *plan = runner->plan;
        inline_at_random(plan, random, 5);
        struct checkpoint checkpoint = plan_checkpoint(plan);
        const struct plan before = *plan;
        size_t bytes = testbed->profile->context_count * sizeof *plan->owners;
        g_autofree void *owners = g_memdup2(plan->owners, bytes);

        inline_at_random(plan, random, 20);
        expect_consistent(plan);
        plan_rollback(plan, checkpoint);
        expect_consistent(plan);
        cr_expect(plan->site_count == before.site_count && plan->calls_removed == before.calls_removed,
                  "seed %u", seed);
        cr_expect_eq(plan->size, before.size, "seed %u", seed);
        cr_expect_arr_eq(plan->owners, owners, bytes, "seed %u", seed);
    }
}

Test(plan, rolling_back_restores_the_decisions)
{
    g_autoptr(Testbed) testbed = testbed_of(
        "a:10:1\n 1: 10 f:10\n",
        "{'name': 'a', 'size': 5, 'calls': [{'callee': 'f', 'offset': 1}]}, {'name': 'f', 'size': 5}");
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "none");
    struct plan *plan = runner->plan;
    plan_record(plan, plan_decision(plan, 0, REASON_COLD));
    struct checkpoint checkpoint = plan_checkpoint(plan);
    plan_record(plan, plan_decision(plan, 0, REASON_TOO_COSTLY));
    cr_assert_neq(plan_take(plan, plan_decision(plan, 0, REASON_HOT), BODY_ORIGINAL), NONE);
    plan_rollback(plan, checkpoint);
    cr_assert_eq(plan->decisions->len, 1);
    cr_expect_eq(plan->sites[0].decision, 0);
    cr_expect_eq(plan->decisions->at[0].reason, REASON_COLD);
}

Test(plan, a_call_without_a_context_takes_its_share_of_the_callees_counts)
{
    /* A quarter of f's entries come from a, so a quarter of its 80 calls to g go with the copy. */
    g_autoptr(Testbed) testbed = testbed_of(
        "a:10:1\n 1: 10 f:10\nb:30:1\n 1: 30 f:30\nf:120:40\n 0: 40\n 1: 80 g:80\ng:80:80\n 0: 80\n",
        "{'name': 'a', 'size': 5, 'calls': [{'callee': 'f', 'offset': 1}]}, {'name': 'b', 'size': 5, "
        "'calls': [{'callee': 'f', 'offset': 1}]},"
        "{'name': 'f', 'size': 5, 'calls': [{'callee': 'g', 'offset': 1}]}, {'name': 'g', 'size': 5}");
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "none");
    struct plan *plan = runner->plan;
    uint32_t copy = plan_inline(plan, plan->instances[0].first_site, BODY_ORIGINAL);
    cr_expect(plan->sites[plan->instances[copy].first_site].weight == 20);
    cr_expect(plan->sites[plan->instances[2].first_site].weight == 60);
    cr_expect(plan->calls_removed == 10);
}

static void expect_growth_limits(const struct runner *runner, bool may_overshoot)
{
    const struct plan *plan = runner->plan;
    for (guint i = 0; i < plan->decisions->len; i++) {
        const struct decision *decision = &plan->decisions->at[i];
        uint32_t root = plan_root(plan, decision->site);
        int64_t limit = MAX(15, 2 * (int64_t)plan_facts(plan, root)->size);
        if (decision->inlined)
            cr_expect(may_overshoot ? decision->size < limit : plan->functions[root].size <= limit);
    }
}

Test(plan, limits_hold)
{
    static const char *const budgeted[] = {"priority:max-bloat=10", "replay:max-bloat=10",
                                           "hottest:max-bloat=10"};
    double inlined = 0;
    for (unsigned seed = 0; seed < 150; seed++) {
        struct random_program program = random_program(seed, 3 + (seed % 10), seed % 2);
        g_autoptr(Testbed) testbed = testbed_of(program.profile, program.functions);
        g_autoptr(Runner) runner = runner_new(testbed);
        run_spec(runner, "priority:growth-limit=2,limit-min=15");
        expect_growth_limits(runner, true);
        run_spec(runner, "hottest:growth-limit=2,limit-min=15");
        expect_growth_limits(runner, false);
        for (size_t i = 0; i < G_N_ELEMENTS(budgeted); i++) {
            run_spec(runner, budgeted[i]);
            cr_expect_leq(runner->plan->size * 10, runner->plan->initial_size * 11, "%s, seed %u",
                          budgeted[i], seed);
            inlined += runner->totals.inlined;
        }
    }
    cr_expect_gt(inlined, 300);
}

Test(plan, no_call_lends_more_than_it_keeps)
{
    g_autoptr(Testbed) testbed = testbed_of_dataset("json");
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "priority");
    for (uint32_t s = 0; s < runner->plan->site_count; s++)
        cr_assert(runner->plan->sites[s].weight >= 0 || runner->plan->sites[s].callee == NONE, "site %u", s);
}

Test(plan, a_runner_gives_the_same_after_any_other_run)
{
    g_autoptr(Testbed) testbed = testbed_of_dataset("toml");
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "priority");
    const struct totals first = runner->totals;
    run_spec(runner, "replay:hot-percentile=90");
    run_spec(runner, "priority");
    cr_expect_arr_eq(&runner->totals, &first, sizeof first);
    cr_expect(first.bloat_vs_default == 0 && first.speedup_vs_default == 1);
}
