/* The fingerprints by which tune compares builds. */
#include "sim/tune/fingerprint.h"
#include "tests/support/fixtures.h"

#include <criterion/criterion.h>

/* main has a quarter of the samples, and the leaf that it calls has the rest. */
static struct fingerprint *fingerprint_for(const char *spec)
{
    g_autoptr(Testbed) testbed =
        testbed_of("[main]:100:1\n 1: 100 leaf:100\n[main:1 @ leaf]:300:100\n 1: 100\n 2: 200\n",
                   "{'name': 'main', 'size': 10, 'calls': [{'callee': 'leaf', 'offset': 1}]},"
                   "{'name': 'leaf', 'size': 20, 'linkage': 'local'}");
    g_autoptr(Runner) runner = runner_new(testbed);
    runner->record = true;
    run_spec(runner, spec);
    return fingerprint_of(runner);
}

Test(fingerprint, work_goes_with_the_code_whichever_inliner_moves_it)
{
    g_autofree struct fingerprint *called = fingerprint_for("none:cleanup=0");
    cr_assert_eq(called->busy_count, 2);
    cr_expect_float_eq(called->busiest[0].work, 0.25, 1e-6);
    cr_expect_float_eq(called->busiest[1].work, 0.75, 1e-6);
    cr_expect_gt(called->calls[0], 0);

    static const char *const specs[] = {"llvm:hot-count=10,cleanup=0", "none"};
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++) {
        g_autofree struct fingerprint *inlined = fingerprint_for(specs[i]);
        cr_assert_eq(inlined->busy_count, 1);
        cr_expect_float_eq(inlined->busiest[0].work, 1, 1e-6);
        cr_expect_float_eq(inlined->bytes[0], 1, 0.01);
        cr_expect(inlined->bytes[1] == 0 && inlined->calls[0] == 0);
    }
}

Test(fingerprint, gaps_are_as_worked_out_on_paper)
{
    const struct fingerprint a = {{0.5F, 0.5F}, {0.25F}, {{1, 0.5F, 4}, {7, 0.5F, 6}}, 2};
    const struct fingerprint b = {{0.75F, 0, 0.125F}, {0}, {{1, 1, 5}}, 1};
    double gaps[GAP_COUNT];
    fingerprint_gaps(&a, &b, gaps);
    cr_expect_float_eq(gaps[GAP_BYTES], 0.25 + 0.5 + 0.125, 1e-9);
    cr_expect_float_eq(gaps[GAP_CALLS], 0.25, 1e-9);
    cr_expect_float_eq(gaps[GAP_WORK], 0.25 + 0.25 + 1 - (2 * 0.5 / G_E), 1e-9);
    fingerprint_gaps(&a, &a, gaps);
    cr_expect(gaps[GAP_BYTES] == 0 && gaps[GAP_CALLS] == 0 && gaps[GAP_WORK] == 0);
}
