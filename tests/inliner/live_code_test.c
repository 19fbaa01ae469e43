/* No code is lost between a policy's plan and the binary. */
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

Test(live_code, a_function_that_is_inlined_everywhere_still_has_its_bytes_under_lto)
{
    g_autoptr(Testbed) testbed =
        testbed_of("[main]:9:1\n 1: 9 leaf:9\n[main:1 @ leaf]:9:9\n 1: 9\n",
                   "{'name': 'main', 'size': 5, 'calls': [{'callee': 'leaf', 'offset': 1, 'cost': 500}]},"
                   "{'name': 'leaf', 'size': 90, 'linkage': 'local'}");
    g_autoptr(Runner) runner = runner_new(testbed);
    run_spec(runner, "hottest:hot-count=1,lto=none");
    cr_assert_str_eq(inlinings(runner), "main:1 @ leaf");
    double without_lto = runner->totals.text_bytes;
    for (const char *const *lto = (const char *[]){"thin", "full", NULL}; *lto; lto++) {
        run_spec(runner, keep(g_strconcat("hottest:hot-count=1,lto=", *lto, NULL)));
        cr_expect_eq(runner->totals.text_bytes, without_lto, "%s", *lto);
        cr_expect_eq(runner->pipeline->calls, 0, "%s", *lto);
    }
}

/* Gives how many calls it has looked at. */
static unsigned expect_callees_linked(const struct pipeline *pipeline, const char *label)
{
    struct plan *plan = expanded_plan(pipeline);
    g_autoptr(Uint32Array) sites = array_new(Uint32Array);
    for (uint32_t f = 0; f < plan->graph->program->function_count; f++)
        if (pipeline->functions[f].linked)
            plan_list_sites(plan, expanded_root(pipeline, f), sites);
    for (guint i = 0; i < sites->len; i++) {
        const struct site *site = &plan->sites[sites->at[i]];
        uint32_t symbol = site->variant ? pipeline_symbol(pipeline, site->callee) : NONE;
        cr_assert(symbol == NONE || pipeline->functions[symbol].linked, "%s: %s is called, and not linked",
                  label, plan_facts(plan, site->callee)->name);
    }
    return sites->len;
}

/* Some of its inline functions have another body in each module. */
Test(live_code, a_link_keeps_what_any_copy_of_an_inline_function_is_called_for)
{
    static const char *const specs[] = {"llvm:lto=full", "llvm:lto=thin", "go:lto=thin"};
    g_autoptr(Testbed) testbed = testbed_of_dataset("ninja");
    g_autoptr(Runner) runner = runner_new(testbed);
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++) {
        run_spec(runner, specs[i]);
        cr_expect_gt(expect_callees_linked(runner->pipeline, specs[i]), 4000);
    }
}

Test(live_code, whatever_the_binary_calls_is_in_it)
{
    static const char *const policies[] = {"llvm", "hottest", "cluster", "go", "gcc"};
    static const char *const ltos[] = {"none", "thin", "full"};
    unsigned calls = 0;
    for (unsigned seed = 0; seed < 30; seed++) {
        struct random_program program = random_program(seed, 12, seed % 2);
        g_autoptr(Testbed) testbed = testbed_of(program.profile, program.functions);
        g_autoptr(Runner) runner = runner_new(testbed);
        for (size_t p = 0; p < G_N_ELEMENTS(policies); p++) {
            g_autofree char *spec = g_strdup_printf("%s:lto=%s", policies[p], ltos[seed % 3]);
            g_autofree char *label = g_strdup_printf("%s, seed %u", spec, seed);
            run_spec(runner, spec);
            calls += expect_callees_linked(runner->pipeline, label);
        }
    }
    cr_expect_gt(calls, 500);
}
